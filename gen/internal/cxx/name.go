package cxx

import (
	"regexp"
	"strings"
)

// SplitName takes a name such as a::b::c<d::e> apart, into "a::b", "c" and "<d::e>".
func SplitName(name string) (scope, base, args string) {
	start, depth := 0, 0
	for i, c := range name {
		switch {
		case c == '<':
			depth++
		case c == '>':
			depth--
		case depth == 0 && i >= start && strings.HasPrefix(name[i:], "::"):
			scope, start = name[:i], i+2
		}
	}
	base = name[start:]
	if i := strings.IndexByte(base, '<'); i >= 0 {
		base, args = base[:i], base[i:]
	}
	return scope, base, args
}

var (
	qualifier = regexp.MustCompile(`([\pL\w]+|<unnamed>)::`)
	spacing   = regexp.MustCompile(`\s*([<>,*])\s*`)
)

// BareName is name without namespaces or optional spaces. It is the spelling
// that all versions of nvcc agree on: 13.0 does not record a type's namespace.
func BareName(name string) string {
	_, base, args := SplitName(strings.Join(strings.Fields(name), " "))
	return spacing.ReplaceAllString(base+qualifier.ReplaceAllString(args, ""), "$1")
}
