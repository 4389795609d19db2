package alignment

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/gen/internal/lexer"
)

// Package kerneltest has what nvcc writes for the usual cases.

// alignOf annotates the kernel k(A*), in which struct A is two doubles.
func alignOf(lowered, source string) int {
	double := &cxx.Type{Kind: cxx.Float, Size: 8}
	a := &cxx.Type{Kind: cxx.Struct, Decl: cxx.Decl{Name: "A"}, Size: 16, Fields: []cxx.Field{{Name: "x", Type: double}, {Name: "y", Type: double}}}
	k := cxx.Kernel{Symbol: "k", Params: []cxx.Param{{Type: &cxx.Type{Kind: cxx.Pointer, Elem: a}}}}
	Annotate(&cxx.Unit{Kernels: []cxx.Kernel{k}}, lexer.Scan(lowered), lexer.Scan(source))
	return a.Alignment()
}

const (
	definition = "struct _Z1A { double x; double y; }"
	prototype  = "; typedef struct _Z1A B; extern void k(const B *__restrict__);"
)

var cases = []struct {
	lowered, source string
	want            int
}{
	{definition + prototype, "struct alignas(16) A {};", 8}, // that is another A
	{definition + " __attribute__((__aligned__(16)))" + prototype, "", 16},
	{definition + " __attribute__((__packed__))" + prototype, "", 1},
	{"#pragma pack(2)\n" + definition + ";\n#pragma pack()\n" + prototype, "", 2},
	{"#pragma pack(2)\n#pragma pack()\n" + definition + prototype, "", 8},
	{"struct _Z1A { double x; union { int packed; double y __attribute__((__aligned__(16))); }; }" + prototype, "", 16},
	{prototype, "struct A; typedef struct __attribute__((aligned(16))) { } A;", 16},
	{prototype, "struct alignas(16) A {}; namespace n { struct A {}; }", 8},
	{"", "", 8},
}

func TestAlignment(t *testing.T) {
	for _, tt := range cases {
		assert.Equal(t, tt.want, alignOf(tt.lowered, tt.source), "%+v", tt)
	}
}

func FuzzAnnotate(f *testing.F) {
	for _, tt := range cases {
		f.Add(tt.lowered, tt.source)
	}
	f.Fuzz(func(t *testing.T, lowered, source string) { assert.LessOrEqual(t, alignOf(lowered, source), 16) })
}
