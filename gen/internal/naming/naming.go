// Package naming turns C++ names into Go names.
package naming

import (
	"regexp"
	"strings"

	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/internal/bindgen"
)

// Function names a kernel or a variable after its namespaces, its own name and
// its template arguments: image::blur<float,3> gives ImageBlurFloat32x3.
func Function(name string) string {
	scope, base, args := cxx.SplitName(name)
	return bindgen.Exported(scope + " " + base + " " + TypeWords(args))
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
	w := bindgen.Words(name)
	if len(w) > 1 && w[0] == "k" {
		w = w[1:]
	}
	for n := len(w) - 1; n > 0; n-- {
		if strings.HasSuffix(bindgen.Exported(typeName), bindgen.MixedCaps(w[:n])) {
			return typeName + bindgen.MixedCaps(w[n:])
		}
	}
	return typeName + bindgen.MixedCaps(w)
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
