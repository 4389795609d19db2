package kerneltest

import (
	"bytes"
	"compress/gzip"
	"debug/elf"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/gen/internal/command"
	"github.com/purecuda/purecuda/gen/internal/nvcc"
	"github.com/purecuda/purecuda/gen/internal/nvcctest"
)

// These tests run gen without nvcc, on what two versions of it once wrote. After
// changing a source named in recorded, run go generate and then go test -record.
var record = flag.Bool("record", false, "compile the recordings in testdata anew")

var (
	versions = []string{"12.1", "13.0"}
	recorded = []string{"layout.cu", "params.cu", "views.cu", "testdata/refused.cu"}
)

func recording(source, version string) string {
	return "testdata/" + strings.TrimSuffix(filepath.Base(source), ".cu") + "-" + version + ".cubin.gz"
}

// replay moves to a copy of this package, where nvcc plays back the recordings.
func replay(t *testing.T, version string) {
	nvcctest.Fake(t)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(".")))
	t.Chdir(dir)
	for _, source := range recorded {
		unzipped, err := gzip.NewReader(strings.NewReader(readFile(t, recording(source, version))))
		require.NoError(t, err)
		cubin, err := io.ReadAll(unzipped)
		require.NoError(t, err)
		ptx := readFile(t, strings.TrimSuffix(source, ".cu")+".ptx")
		nvcctest.WriteFiles(t, ".", map[string]string{source + "-cubin": string(cubin), source + "-ptx": ptx})
	}
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(text)
}

func gen(t *testing.T, args ...string) (code int, stderr string) {
	var out strings.Builder
	return command.Run(t.Context(), args, io.Discard, &out), out.String()
}

func TestGenWritesTheCommittedLaunchers(t *testing.T) {
	for _, version := range versions {
		t.Run(version, func(t *testing.T) {
			if *record {
				recordAll(t, version)
			}
			replay(t, version)
			for _, args := range [][]string{
				{"layout.cu"}, {"-type", "Fp=Element", "-type", "Ticks=time.Duration", "params.cu"}, {"views.cu"}, {"-preload", "bare.ptx"},
			} {
				name, _, _ := strings.Cut(args[len(args)-1], ".")
				name += "_gen.go"
				want := readFile(t, name)
				require.NoError(t, os.Remove(name))
				code, stderr := gen(t, args...)
				require.Zero(t, code, stderr)
				assert.Equal(t, want, readFile(t, name))
			}
		})
	}
}

func TestGenNamesWhatGoCannotExpress(t *testing.T) {
	for _, version := range versions {
		t.Run(version, func(t *testing.T) {
			replay(t, version)
			code, stderr := gen(t, "testdata/refused.cu")
			assert.Equal(t, 1, code)
			for _, want := range []string{
				"kernel reference: parameter total: cannot express a reference in Go\n",
				"kernel callback: parameter 1: cannot express a function pointer in Go\n",
				"kernel bits: parameter outer: member inner of Outer: member low of Bits: cannot express a bit-field in Go; -type",
				"kernel packed: parameter p: member value of Packed: cannot express a packed struct's misaligned member",
				"kernel virtuals: parameter shape: member __vptr of Shape: cannot express the table of a class with virtual functions",
			} {
				assert.Contains(t, stderr, want)
			}
			assert.NoFileExists(t, "refused.ptx")

			_, stderr = gen(t, "-type", "Bits=uint32", "-type", "Packed=FiveBytes", "testdata/refused.cu")
			assert.NotRegexp(t, "kernel (bits|packed)", stderr)
		})
	}
}

func TestGenNoticesADebugBuildThatDiffers(t *testing.T) {
	replay(t, versions[0])
	for _, tt := range []struct{ old, changed, want string }{
		{"spell_out_param_1[256]", "spell_out_param_1[128]", "parameter value has 128 bytes in the PTX and 256 in the debug build"},
		{".param .u64 measure_param_0", "", "it has 0 parameters in the PTX and 1 in the debug build"},
		{".entry measure", ".entry other", "the debug build lacks other"},
	} {
		require.Contains(t, layoutPTX, tt.old)
		nvcctest.WriteFiles(t, ".", map[string]string{"layout.cu-ptx": strings.Replace(layoutPTX, tt.old, tt.changed, 1)})
		code, stderr := gen(t, "layout.cu")
		assert.Equal(t, 1, code)
		assert.Contains(t, stderr, tt.want)
	}
}

func recordAll(t *testing.T, version string) {
	pinned, err := filepath.Abs("../../../tools/nvcc.sh")
	require.NoError(t, err)
	wrapper := filepath.Join(t.TempDir(), "nvcc")
	require.NoError(t, os.WriteFile(wrapper, []byte("#!/bin/sh\nexec '"+pinned+"' --cuda="+version+` "$@"`), 0o755))
	for _, source := range recorded {
		build, err := nvcc.Compiler(wrapper).NewBuild(source, nvcc.Options{Arch: "75"})
		require.NoError(t, err)
		cubin, err := build.DebugCubin(t.Context())
		build.Close()
		require.NoError(t, err)
		var compressed bytes.Buffer
		w := gzip.NewWriter(&compressed)
		_, err = w.Write(debugSections(t, cubin))
		require.NoError(t, err)
		require.NoError(t, w.Close())
		require.NoError(t, os.WriteFile(recording(source, version), compressed.Bytes(), 0o644))
	}
}

var absoluteFolder = regexp.MustCompile(`/[\w.]{3,}/[ -~]+\x00`)

// debugSections blanks the rest of a cubin, so that it compresses well, and
// spells each folder as ././. so that it holds no path of this machine.
func debugSections(t *testing.T, cubin []byte) []byte {
	patched := bytes.Clone(cubin)
	copy(patched[20:], []byte{1, 0, 0, 0})
	file, err := elf.NewFile(bytes.NewReader(patched))
	require.NoError(t, err)
	for _, s := range file.Sections {
		needed := s.Name == ".debug_info" || s.Name == ".debug_abbrev" || s.Name == ".debug_line" || s.Name == ".debug_str"
		structural := s.Name == ".shstrtab" || s.Type == elf.SHT_SYMTAB || s.Type == elf.SHT_NOBITS
		if !needed && !structural && s.Offset+s.Size <= uint64(len(cubin)) {
			clear(cubin[s.Offset:][:s.Size])
		}
	}
	return absoluteFolder.ReplaceAllFunc(cubin, func(path []byte) []byte {
		return append(bytes.Repeat([]byte("./"), len(path))[:len(path)-1], 0)
	})
}
