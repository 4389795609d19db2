package kerneltest

import (
	"bytes"
	"compress/gzip"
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
	"github.com/purecuda/purecuda/ptx/include"
)

// These tests run gen without nvcc, on what two versions of it once wrote. After
// changing a source named in recorded, run go generate and then go test -record.
var record = flag.Bool("record", false, "compile the recordings in testdata anew")

var (
	versions = []string{"12.1", "13.0"}
	recorded = []string{"layout.cu", "params.cu", "views.cu", "typedefs.cu", "aligned.cu", "testdata/refused.cu"}
)

// separator stands between the files of a recording.
const separator = "\f"

func recording(source, version string) string {
	return "testdata/" + strings.TrimSuffix(filepath.Base(source), ".cu") + "-" + version + ".gz"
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
		text, err := io.ReadAll(unzipped)
		require.NoError(t, err)
		parts := strings.Split(string(text), separator)
		ptx := readFile(t, strings.TrimSuffix(source, ".cu")+".ptx")
		nvcctest.WriteFiles(t, ".", map[string]string{
			source + "-ptx": ptx, source + "-debug.ptx": parts[0], source + "-debug.gpu": parts[1], source + "-debug.ii": parts[2],
		})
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
				{"-type", "felt=Felt", "typedefs.cu"}, {"-half", "aligned.cu"},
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

			_, stderr = gen(t, "-type", "word=Felt", "testdata/refused.cu")
			assert.Regexp(t, "kernel unknown: parameter v: word is a typedef.* cannot tell", stderr)
			assert.Regexp(t, "kernel twice: parameter b: word is a typedef.* member first of Pair is used as both", stderr)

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
		debug, err := build.Debug(t.Context())
		build.Close()
		require.NoError(t, err)
		var compressed bytes.Buffer
		w := gzip.NewWriter(&compressed)
		_, err = io.WriteString(w, trimmed(debug))
		require.NoError(t, err)
		require.NoError(t, w.Close())
		require.NoError(t, os.WriteFile(recording(source, version), compressed.Bytes(), 0o644))
	}
}

var (
	absoluteFolder = regexp.MustCompile(`"/[^"\n]*/`)
	compileFolder  = regexp.MustCompile(`(?m)^\.b8 47,[\d,]+\n(\.b8 [1-9][\d,]*\n)*`)
	marker         = regexp.MustCompile(`^# \d+ "(.*)"`)
	numberTypedef  = regexp.MustCompile(`^\s*typedef [\w ]+ (__)?(u?int\d+_t|size_t|cu\w*Complex);`)
)

// trimmed leaves out the code and most of the system's headers, and has no path of this machine.
func trimmed(d nvcc.Debug) string {
	_, afterCode, _ := strings.Cut(d.PTX, "\t.file")
	sections := compileFolder.ReplaceAllStringFunc("\t.file"+afterCode, func(folder string) string {
		return strings.Repeat(".b8 46\n", strings.Count(folder, ",")+strings.Count(folder, "\n"))
	})
	var lowered, preprocessed strings.Builder
	for line := range strings.Lines(d.Lowered) {
		if !marker.MatchString(line) {
			lowered.WriteString(line)
		}
	}
	isOwn := false
	for line := range strings.Lines(d.Preprocessed) {
		if m := marker.FindStringSubmatch(line); m != nil {
			isOwn = !filepath.IsAbs(m[1]) || filepath.Base(m[1]) == include.Name
		}
		if isOwn || numberTypedef.MatchString(line) {
			preprocessed.WriteString(line)
		}
	}
	return absoluteFolder.ReplaceAllString(sections+separator+lowered.String()+separator+preprocessed.String(), `"./`)
}
