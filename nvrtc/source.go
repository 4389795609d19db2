package nvrtc

import "strings"

const bom = "\ufeff"

// cleanSource drops a byte order mark, carriage returns and final NULs. It refuses any
// other NUL, at which NVRTC would silently stop reading.
func cleanSource(name, text string) (string, error) {
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return "", badArgument("%s is UTF-16: save it as UTF-8", name)
	}
	text = strings.TrimRight(strings.TrimPrefix(text, bom), "\x00")
	if before, _, found := strings.Cut(text, "\x00"); found {
		return "", badArgument("%s has a NUL byte on line %d", name, 1+strings.Count(before, "\n"))
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), nil
}
