package nvrtc

import "strings"

const bom = "\ufeff"

// cleanSource undoes what editors and C do to text, and refuses a NUL inside it,
// at which NVRTC would stop reading without a word.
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
