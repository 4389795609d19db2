package nvcc

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

var (
	fileDirective = regexp.MustCompile(`(?m)^([ \t]*\.file\s+\d+\s+)"(.*)".*$`)
	debugString   = regexp.MustCompile(`(?m)^(\$L__info_string\d+:\n)((?:\.b8 [\d,]+\n)+)`)
	number        = regexp.MustCompile(`\d+`)
	localScope    = regexp.MustCompile(`(\d+)(_GLOBAL__N_|_INTERNAL)_[0-9a-f]{8}_(\d+)_`)
)

// reproducible rids PTX of what differs from one run or folder to the next.
func reproducible(text string, shortPath func(string) string) string {
	text = StableNames(strings.ReplaceAll(text, "\r\n", "\n"))
	text = fileDirective.ReplaceAllStringFunc(text, func(line string) string {
		m := fileDirective.FindStringSubmatch(line)
		return m[1] + `"` + shortPath(PlainPath(m[2])) + `"`
	})
	return debugString.ReplaceAllStringFunc(text, stableDebugString)
}

// PlainPath undoes the octal escapes that nvcc gives a path's non-ASCII bytes.
// In a cubin, ptxas has taken the last backslash of a file's name for a slash.
func PlainPath(path string) string {
	spellings := []string{path}
	if i := strings.LastIndexByte(path, '/'); i >= 0 {
		spellings = append(spellings, path[:i]+`\`+path[i+1:])
	}
	for _, spelling := range spellings {
		if plain, err := strconv.Unquote(`"` + spelling + `"`); err == nil && utf8.ValidString(plain) {
			return plain
		}
	}
	return path
}

// stableDebugString applies StableNames to the name of an inlined function,
// which -lineinfo spells out byte by byte.
func stableDebugString(block string) string {
	m := debugString.FindStringSubmatch(block)
	var name []byte
	for _, digits := range number.FindAllString(strings.ReplaceAll(m[2], ".b8", ""), -1) {
		n, _ := strconv.ParseUint(digits, 10, 8)
		name = append(name, byte(n))
	}
	stable := StableNames(string(name))
	if stable == string(name) {
		return block
	}
	values := make([]string, len(stable))
	for i := range len(stable) {
		values[i] = strconv.Itoa(int(stable[i]))
	}
	return m[1] + ".b8 " + strings.Join(values, ",") + "\n"
}

// StableNames rewrites the mangled names in text that belong to an unnamed
// namespace or are static. nvcc puts a hash of the source's path in them, and at
// times its process id.
func StableNames(text string) string {
	var out strings.Builder
	for {
		m := localScope.FindStringSubmatchIndex(text)
		if m == nil {
			return out.String() + text
		}
		// The scope's length comes before it, perhaps right after other digits.
		// It is the shortest number that takes in the file name.
		fileLen, _ := strconv.Atoi(text[m[6]:m[7]])
		start, length := m[3], 0
		for start > m[2] && length <= m[1]-m[4]+fileLen {
			start--
			length, _ = strconv.Atoi(text[start:m[3]])
		}
		if length < m[1]-m[4] || length > len(text)-m[4] {
			out.WriteString(text[:m[1]])
			text = text[m[1]:]
			continue
		}
		scope := text[m[4]:m[5]] + "1"
		out.WriteString(text[:start] + strconv.Itoa(len(scope)) + scope)
		text = text[m[4]+length:]
	}
}
