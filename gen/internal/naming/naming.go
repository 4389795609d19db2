// Package naming turns C++ names into Go names.
package naming

import (
	"go/token"
	"go/types"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/purecuda/purecuda/gen/internal/cxx"
)

// initialisms are the words that Go's linters want in one case.
var initialisms = strings.Fields(`ACL API ASCII CPU CSS DNS EOF GPU GUID HTML HTTP HTTPS ID IP JSON LHS QPS RAM RHS
	RPC SLA SMTP SQL SSH TCP TLS TTL UDP UI UID URI URL UTF8 UUID VM XML XMPP XSRF XSS`)

// Exported is text in Go's mixed caps: box_blur gives BoxBlur.
func Exported(text string) string {
	name := join(words(text))
	if !token.IsExported(name) {
		return "X" + name
	}
	return name
}

// Unexported is Exported with its first word in lower case.
func Unexported(text string) string {
	w := words(text)
	if len(w) == 0 || startsWithDigit(w[0]) {
		return "x" + join(w)
	}
	return strings.ToLower(w[0]) + strings.TrimPrefix(join(w), join(w[:1]))
}

// Param is Unexported, changed if it would be a keyword or hide a predeclared name.
func Param(text string) string {
	name := Unexported(text)
	if token.IsKeyword(name) || types.Universe.Lookup(name) != nil {
		return name + "Arg"
	}
	return name
}

// Function names a kernel or a variable after its namespaces, its own name and
// its template arguments: image::blur<float,3> gives ImageBlurFloat32x3.
func Function(name string) string {
	scope, base, args := cxx.SplitName(name)
	return Exported(scope + " " + base + " " + TypeWords(args))
}

var typeSuffix = regexp.MustCompile(`(.)_(t|s|st)$`)

// Type is Function less the namespaces, which not every nvcc records, and less
// a suffix such as _t.
func Type(name string) string {
	_, base, args := cxx.SplitName(name)
	return Function(typeSuffix.ReplaceAllString(base, "$1") + args)
}

// Enumerator names a constant after its type, without saying that twice.
func Enumerator(typeName, name string) string {
	if name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	w := words(name)
	if len(w) > 1 && w[0] == "k" {
		w = w[1:]
	}
	for n := len(w) - 1; n > 0; n-- {
		if strings.HasSuffix(Exported(typeName), join(w[:n])) {
			return typeName + join(w[n:])
		}
	}
	return typeName + join(w)
}

var (
	identifier = regexp.MustCompile(`(?:(?:unsigned|signed|long|short|int|char)\b ?)+|[\pL\w]+`)
	marks      = strings.NewReplacer("*", " ptr ", "-", " neg ")
	goWords    = map[string]string{
		"char": "byte", "signed char": "int8", "unsigned char": "uint8",
		"short": "int16", "unsigned short": "uint16", "int": "int32", "unsigned int": "uint32",
		"long": "int64", "unsigned long": "uint64", "long long": "int64", "unsigned long long": "uint64",
		"float": "float32", "double": "float64", "__nv_bfloat16": "bfloat16",
	}
	literal = regexp.MustCompile(`^(\d+)[uUlL]+$`)
)

// TypeWords rewrites C++ types and template arguments as words for a Go name.
func TypeWords(text string) string {
	return marks.Replace(identifier.ReplaceAllStringFunc(cxx.BareName("<"+text+">"), func(id string) string {
		if word, ok := goWords[strings.TrimSpace(id)]; ok {
			return word + " "
		}
		return literal.ReplaceAllString(strings.TrimSuffix(id, "_t"), "$1")
	}))
}

// words splits text at punctuation and at changes of case.
func words(text string) []string {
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

// join capitalises words and joins them, with an x between two numbers.
func join(words []string) string {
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
