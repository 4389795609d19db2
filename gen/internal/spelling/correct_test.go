package spelling

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/gen/internal/lexer"
)

// Package kerneltest has what nvcc writes for the usual cases.

const prelude = "template <class T> struct Vector { T* data; }; typedef unsigned int u32; typedef u32 felt;\n"

func isFelt(t *cxx.Type) bool { return t.Name == "felt" }

// element returns that of the only parameter of a kernel k on the last line, which is a Vector of felt or of unsigned.
// The debug information has felt if feltFirst says so.
func element(source string, feltFirst bool) string {
	elem := &cxx.Type{Kind: cxx.Unsigned, Decl: cxx.Decl{Name: "unsigned int"}}
	if feltFirst {
		elem = &cxx.Type{Kind: cxx.Typedef, Decl: cxx.Decl{Name: "felt"}, Elem: elem}
	}
	vector := &cxx.Type{Kind: cxx.Struct, Decl: cxx.Decl{Name: "Vector<unsigned int>"}, View: &cxx.View{Elem: elem}}
	k := cxx.Kernel{Decl: cxx.Decl{Name: "k", Line: 2 + strings.Count(source, "\n")}, Params: []cxx.Param{{Type: vector}}}
	if Correct(&cxx.Unit{Kernels: []cxx.Kernel{k}}, lexer.Scan(prelude+source), isFelt) != nil {
		return "refused"
	}
	return k.Params[0].Type.View.Elem.Name
}

const plain = "unsigned int"

var spellings = map[string]string{
	"void k(Vector<felt> v);":             "felt",
	"void k(Vector<int unsigned const>);": plain,
	`extern "C" { static __attribute__((global)) void __attribute__((launch_bounds(1 < 2))) k(const Vector<felt> v = {}) {} }`: "felt",
	`extern "C" void k(::Vector<u32> v);`:                                                          plain,
	"typedef felt a, *b;\nvoid k(Vector<a> v);":                                                    "felt",
	"namespace a::b { using w = felt; } using w = u32;\nvoid k(Vector<a::b::w> v);":                "felt",
	"using w = felt; namespace a { using w = u32;\nvoid k(Vector<w> v); }":                         plain,
	"namespace a { using w = felt; } using namespace a;\nvoid k(Vector<w> v);":                     "felt",
	"template <typename A, typename B = A> using V = Vector<B>;\nvoid k(V<felt> v);":               "felt",
	"class C { C() : a{1} {} bool operator<(C); public: typedef felt w; };\nvoid k(Vector<C::w>);": "felt",
	"void f() { typedef u32 felt; }\nvoid k(Vector<felt> v);":                                      "felt",
	"void k(Vector<float> v); void k(Vector<felt> v); void k(Vector<u32> v, int n);":               "felt",

	"void k(Vector<decltype(felt())> v);":                                                      "refused",
	"template <class T> struct Same { using type = T; };\nvoid k(Vector<Same<felt>::type> v);": "refused",
	"namespace a { void k(Vector<felt> v); } namespace b { void k(Vector<u32> v); }":           "refused",
	"using a = b; using b = a;\nvoid k(Vector<a> v);":                                          "refused",
	"void other(Vector<felt> v);":                                                              "refused",
}

func TestTheDeclarationDecides(t *testing.T) {
	for source, want := range spellings {
		assert.Equal(t, []string{want, want}, []string{element(source, true), element(source, false)}, source)
	}
}

func TestMemberBeyondTheParserMustFitTheArguments(t *testing.T) {
	number := &cxx.Type{Kind: cxx.Unsigned, Decl: cxx.Decl{Name: plain}}
	for _, recorded := range []*cxx.Type{number, {Kind: cxx.Typedef, Decl: cxx.Decl{Name: "felt"}, Elem: number}} {
		for _, arg := range []string{plain, "felt"} {
			few := &cxx.Type{Kind: cxx.Struct, Decl: cxx.Decl{Name: "Few<unsigned int,2>"}, Fields: []cxx.Field{{Name: "v", Line: 2, Type: recorded}}}
			k := cxx.Kernel{Decl: cxx.Decl{Name: "k", Line: 2}, Params: []cxx.Param{{Type: few}}}
			source := prelude + "template <class T, int N> struct Few { decltype(T()) v; }; void k(Few<" + arg + ", 2>);"
			err := Correct(&cxx.Unit{Kernels: []cxx.Kernel{k}}, lexer.Scan(source), isFelt)
			assert.Equal(t, recorded.Name == arg, err == nil, "%s as %s: %v", arg, recorded.Name, err)
			assert.Same(t, recorded, few.Fields[0].Type)
		}
	}
}

func FuzzCorrect(f *testing.F) {
	for source := range spellings {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) { assert.NotEmpty(t, element(source, true)) })
}
