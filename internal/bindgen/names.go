package bindgen

import (
	"go/token"
	"go/types"
	"strings"
	"unicode"
	"unicode/utf8"
)

// initialisms are the words that Go's linters want in one case.
var initialisms = strings.Fields(`ACL API ASCII CPU CSS DNS EOF GPU GUID HTML HTTP HTTPS ID IP JSON LHS QPS RAM RHS
	RPC SLA SMTP SQL SSH TCP TLS TTL UDP UI UID URI URL UTF8 UUID VM XML XMPP XSRF XSS`)

// Exported is text in Go's mixed caps: box_blur gives BoxBlur.
func Exported(text string) string {
	name := MixedCaps(Words(text))
	if !token.IsExported(name) {
		return "X" + name
	}
	return name
}

// Unexported is Exported with its first word in lower case.
func Unexported(text string) string {
	w := Words(text)
	if len(w) == 0 || startsWithDigit(w[0]) {
		return "x" + MixedCaps(w)
	}
	return strings.ToLower(w[0]) + strings.TrimPrefix(MixedCaps(w), MixedCaps(w[:1]))
}

// ParamName is Unexported, changed if it would be a keyword or hide a predeclared name.
func ParamName(text string) string {
	name := Unexported(text)
	if token.IsKeyword(name) || types.Universe.Lookup(name) != nil {
		return name + "Arg"
	}
	return name
}

// Words splits text at punctuation and at changes of case.
func Words(text string) []string {
	var out []string
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '_' && !isAlphanumeric(r) }) {
		if strings.Contains(field, "_") && field == strings.ToUpper(field) {
			field = strings.ToLower(field)
		}
		for part := range strings.FieldsFuncSeq(field, func(r rune) bool { return r == '_' }) {
			out = append(out, splitCase([]rune(part))...)
		}
	}
	return out
}

func splitCase(r []rune) []string {
	var out []string
	start := 0
	for i := 1; i < len(r); i++ {
		if unicode.IsUpper(r[i]) && (unicode.IsLower(r[i-1]) || i+1 < len(r) && unicode.IsLower(r[i+1])) {
			out, start = append(out, string(r[start:i])), i
		}
	}
	return append(out, string(r[start:]))
}

// MixedCaps capitalises words and joins them, with an x between two numbers.
func MixedCaps(words []string) string {
	var name string
	for _, w := range words {
		if last, _ := utf8.DecodeLastRuneInString(name); unicode.IsDigit(last) && startsWithDigit(w) {
			name += "x"
		}
		name += capitalise(w)
	}
	return name
}

func capitalise(word string) string {
	for _, initialism := range initialisms {
		if strings.EqualFold(word, initialism) {
			return initialism
		}
	}
	if strings.EqualFold(word, "ids") {
		return "IDs"
	}
	first, n := utf8.DecodeRuneInString(word)
	return string(unicode.ToUpper(first)) + word[n:]
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func startsWithDigit(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsDigit(first)
}
