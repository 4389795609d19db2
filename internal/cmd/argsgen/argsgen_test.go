package main

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// generate runs the generator on one source, and returns its output with single spaces.
func generate(t *testing.T, source string) (string, error) {
	nvcc := os.Getenv("NVCC")
	if nvcc == "" {
		t.Skip("set NVCC to the compiler to run this test")
	}
	folder := t.TempDir()
	header := "constexpr int side = 4; // of a tile\nconstexpr int area = side * side; // of a tile\n"
	require.NoError(t, os.WriteFile(filepath.Join(folder, constantsHeader), []byte(header), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "k.cu"), []byte(source), 0o600))
	output := filepath.Join(folder, "out.go")
	if err := run(nvcc, folder, output, "p"); err != nil {
		require.NoFileExists(t, output)
		return "", err
	}
	text, err := os.ReadFile(output)
	require.NoError(t, err)
	return strings.Join(strings.FieldsFunc(string(text), func(r rune) bool { return r == ' ' || r == '\t' }), " "), nil
}

func typeCheck(t *testing.T, source, arch string) error {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "out.go", source, 0)
	require.NoError(t, err)
	config := types.Config{Importer: importer.Default(), Sizes: types.SizesFor("gc", arch)}
	_, err = config.Check("p", files, []*ast.File{file}, nil)
	return err
}

func TestStructsHaveTheLayoutOfCUDA(t *testing.T) {
	got, err := generate(t, `
		struct Base { const char* p; };
		struct Inner : Base { unsigned short a; long long b; int c[side]; unsigned d; };
		template <class M> struct Args { unsigned char flag; M m; };
		struct Unused { float f; };
		extern "C" __global__ void one(Args<Inner> args) {}
		extern "C" __global__ void two(int n, Args<Base> args) {}`)
	require.NoError(t, err)
	assert.Contains(t, got, "area = 16 // of a tile")
	assert.Contains(t, got, "type inner struct {\n base\n a uint16\n _ [6]byte\n b int64\n c [4]int32\n d uint32\n _ [4]byte\n}")
	assert.Contains(t, got, "type args[T any] struct {\n flag uint8\n _ [7]byte\n m T\n}")
	assert.Contains(t, got, "unsafe.Sizeof(args[inner]{}) ^ 56")
	assert.NotContains(t, got, "Unused")
	assert.NoError(t, typeCheck(t, got, "amd64"))
	assert.NoError(t, typeCheck(t, got, "386"))

	swapped := strings.Replace(got, "c [4]int32\n d uint32", "d uint32\n c [4]int32", 1)
	assert.ErrorContains(t, typeCheck(t, swapped, "amd64"), "overflows", "the size is the same, but two offsets are not")
}

func TestWhatGoCannotMirrorIsRefused(t *testing.T) {
	for _, c := range []struct{ source, message string }{
		{`struct S { int bits : 3; };`, "S.bits: a bit-field"},
		{`union U { int a; short b; }; struct S { U u; };`, "S.u: union U"},
		{`template <int N> struct A { int a[N]; }; struct S { A<1> x; A<2> y; };`, "instances of A"},
	} {
		_, err := generate(t, c.source+` extern "C" __global__ void k(S s) {}`)
		assert.ErrorContains(t, err, c.message)
	}
}

func TestTheHeaderHasOnlyConstants(t *testing.T) {
	constants, err := findConstants("// About.\n#pragma once\n\nconstexpr int a = 2 * b;  // twice\n")
	require.NoError(t, err)
	assert.Equal(t, []constant{{"a", "twice"}}, constants)

	for _, line := range []string{"constexpr int a = 1;", "constexpr int a = 1, b = 2; // two", "#define A 1"} {
		_, err := findConstants("\n" + line)
		assert.ErrorContains(t, err, "constants.cuh:2: want", line)
	}
}
