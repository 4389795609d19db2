package nvrtc_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/nvrtc"
)

const storeValue = "extern \"C\" __global__ void store(int* out) {\n*out = VALUE;\n}\n"

func needLibrary(t *testing.T) {
	t.Helper()
	_, _, err := nvrtc.Version()
	if errors.Is(err, nvrtc.ErrNotFound) {
		t.Skipf("needs NVRTC: %v", err)
	}
	require.NoError(t, err)
}

func TestCompile(t *testing.T) {
	needLibrary(t)
	dir := filepath.Join(t.TempDir(), "with space")
	require.NoError(t, os.Mkdir(dir, 0o755))
	const define = "#define VALUE \\\n4242\n"
	windows := func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }
	require.NoError(t, os.WriteFile(filepath.Join(dir, "disk.h"), []byte("#define VALUE 4242\r\n"), 0o644))

	for name, tc := range map[string]struct {
		source string
		option nvrtc.Option
	}{
		"define":        {storeValue, nvrtc.Define("VALUE", "(4000 + 242)")},
		"header":        {"#include \"a/b.h\"\n" + storeValue, nvrtc.Header("a/b.h", windows(define))},
		"include dir":   {"#include <disk.h>\n" + storeValue, nvrtc.IncludeDirs(dir)},
		"standard":      {"#define VALUE (__cplusplus == 201402 ? 4242 : 0)\n" + storeValue, nvrtc.Flags("-std=c++14")},
		"device header": {"#include <purecuda.cuh>\n" + define + storeValue, nvrtc.Flags()},
		"BOM and CRLF":  {windows(define + storeValue), nvrtc.Flags()},
		"final NUL":     {define + storeValue + "\x00", nvrtc.Flags()},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := nvrtc.Compile(tc.source, tc.option)
			require.NoError(t, err)
			assert.Contains(t, p.PTX(), ".entry store(")
			assert.Contains(t, p.PTX(), "4242")
			assert.NotContains(t, p.PTX(), "\x00")
			assert.Equal(t, p.PTX(), string(p.Image()))
			assert.Empty(t, p.Log())
		})
	}
}

func TestArch(t *testing.T) {
	needLibrary(t)
	for arch, start := range map[string]string{"compute_80": "//", "sm_80": "\x7fELF"} {
		p, err := nvrtc.Compile(storeValue, nvrtc.Define("VALUE", "1"), nvrtc.Arch(arch))
		require.NoError(t, err)
		assert.Equal(t, arch, p.Arch())
		assert.Contains(t, p.PTX(), ".target sm_80")
		assert.Equal(t, start, string(p.Image()[:len(start)]))
	}
}

func TestNames(t *testing.T) {
	needLibrary(t)
	p, err := nvrtc.Compile("namespace n { template <class T> __global__ void k(T*) {} }", nvrtc.Names("n::k<float>"))
	require.NoError(t, err)
	name, err := p.Symbol("n::k<float>")
	require.NoError(t, err)
	assert.Equal(t, "_ZN1n1kIfEEvPT_", name)
	assert.Contains(t, p.PTX(), ".entry "+name)

	_, err = p.Symbol("n::k<int>")
	require.ErrorIs(t, err, driver.ErrArgument)
	assert.ErrorContains(t, err, "n::k<float>")
}

func TestWarningsAreInTheLog(t *testing.T) {
	needLibrary(t)
	p, err := nvrtc.Compile("__global__ void k() { int idle; }")
	require.NoError(t, err)
	assert.Contains(t, p.Log(), `"idle"`)
}

func TestCompileError(t *testing.T) {
	needLibrary(t)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "marked.h"), []byte("\ufeff// A comment.\n"), 0o644))

	for name, tc := range map[string]struct {
		source string
		option nvrtc.Option
		want   string
	}{
		"after a warning": {"__device__ void f() { 1 == 2; }\r\n__global__ void k() {\r\nfirst();\r\nsecond();\r\n}", nvrtc.FileName("my kernel.cu"),
			`my kernel.cu(3): error: identifier "first" is undefined (and 1 more`},
		"missing header": {"#include <absent.h>", nvrtc.Flags(), `"absent.h"`},
		"BOM on disk":    {"#include <marked.h>", nvrtc.IncludeDirs(dir), "marked.h(1): error: unrecognized token: NVRTC cannot read a file that starts with a BOM"},
		"assembler":      {`__global__ void k() { asm volatile("nonsense;"); }`, nvrtc.Arch("sm_80"), "nonsense"},
		"unknown flag":   {"", nvrtc.Flags("--nonsense"), "--nonsense"},
		"unknown arch":   {"", nvrtc.Arch("sm_11"), "--gpu-architecture"},
		"unknown name":   {"", nvrtc.Names("absent<int>"), `"absent" is undefined`},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := nvrtc.Compile(tc.source, tc.option)
			assert.Nil(t, p)
			var refused *nvrtc.CompileError
			require.ErrorAs(t, err, &refused)
			assert.ErrorContains(t, err, tc.want)
			assert.Contains(t, refused.Status, "NVRTC_ERROR_")
			assert.NotContains(t, err.Error(), "\n")
			assert.Equal(t, err.Error(), fmt.Sprintf("%v", err))
			assert.Contains(t, fmt.Sprintf("%+v", err), refused.Log)
		})
	}
}

func TestBadInputIsRefusedWithOrWithoutALibrary(t *testing.T) {
	for want, tc := range map[string]struct {
		source string
		option nvrtc.Option
	}{
		"source.cu has a NUL byte on line 2": {"\nint\x00 x;", nvrtc.Flags()},
		"source.cu is UTF-16":                {"\xff\xfei\x00", nvrtc.Flags()},
		"a.h has a NUL byte on line 1":       {"", nvrtc.Header("a.h", "\x00x")},
		"option 0 is nil":                    {"", nil},
		"the device is nil":                  {"", nvrtc.Device(nil)},
		`"80" is not of the form`:            {"", nvrtc.Arch("80")},
		"with Arch or Device":                {"", nvrtc.Flags("-arch=sm_80")},
		`Define: "A=1\x002"`:                 {"", nvrtc.Define("A", "1\x002")},
		`Define: ""`:                         {"", nvrtc.Define("", "1")},
		`Header: ""`:                         {"", nvrtc.Header("", "")},
		`FileName: "a\nb"`:                   {"", nvrtc.FileName("a\nb")},
		`IncludeDirs: ""`:                    {"", nvrtc.IncludeDirs("")},
		`Names: ""`:                          {"", nvrtc.Names("")},
	} {
		_, err := nvrtc.Compile(tc.source, tc.option)
		assert.ErrorIs(t, err, driver.ErrArgument, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestNilProgramIsEmpty(t *testing.T) {
	var p *nvrtc.Program
	assert.Empty(t, p.Image())
	assert.Empty(t, p.Arch()+p.Log()+p.PTX())
	_, err := p.Symbol("k")
	assert.ErrorIs(t, err, driver.ErrArgument)
}

func TestConcurrentCompiles(t *testing.T) {
	needLibrary(t)
	var wg sync.WaitGroup
	for i := range 4 {
		wg.Go(func() {
			value := fmt.Sprint(777000 + i)
			p, err := nvrtc.Compile(storeValue, nvrtc.Define("VALUE", value))
			assert.NoError(t, err)
			assert.Contains(t, p.PTX(), value)
		})
	}
	wg.Wait()
}
