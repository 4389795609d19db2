package conformance

import (
	"io/fs"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFormatsAgreeWithGo(t *testing.T) {
	for _, v := range f32.many {
		if x := float64(math.Float32frombits(uint32(v))); x != 0 && x-x == 0 {
			assert.Equal(t, x, binary32.value(v))
			assert.Equal(t, v, binary32.truncate(x))
		}
	}
	assert.Equal(t, 65504.0, binary16.value(0x7bff))
	assert.Equal(t, uint64(0x3f80), bfloat16.truncate(1))
}

func TestComparisonIsNoLooserThanStated(t *testing.T) {
	const one, nan, negativeZero = 0x3f800000, 0x7fffffff, 0x80000000
	for _, c := range []struct {
		name      string
		tolerance tolerance
		gpu, got  uint32
		same      bool
	}{
		{"equal bits", nil, nan, nan, true},
		{"last bit", nil, one, one + 1, false},
		{"at the limit", ulps(2), one, one - 2, true},
		{"past the limit", ulps(2), one, one + 3, false},
		{"sign of zero", ulps(2), 0, negativeZero, false},
		{"another NaN", ulps(2), nan, nan - 1, false},
		{"within a relative error", relative(-21), one, one + 4, true},
		{"past a relative error", relative(-21), one, one + 5, false},
		{"infinity", relative(-21), 0x7f800000, one, false},
		{"within an absolute error", absolute(-20), 0, 0x35800000, true},
		{"past an absolute error", absolute(-20), 0, 0x35800001, false},
	} {
		err := trial{}.within(f32, c.tolerance).compare("GPU", bytesOf(c.gpu), bytesOf(c.got))
		assert.Equal(t, c.same, err == nil, c.name)
	}
}

func TestMismatchNamesInstructionOperandsAndResults(t *testing.T) {
	tr := table{families: []family{forms("neg.T d, a", "f32", "T T")}}.suite().trials[0]
	gpu := make([]uint32, len(tr.operands.columns[0]))
	rec := recording{Card: "H100", Driver: "13.0", Results: []recorded{{tr.digest(), bytesOf(gpu)}}}
	require.NoError(t, rec.check(tr, bytesOf(gpu)))
	gpu[4] = 0x40000000
	err := rec.check(tr, bytesOf(gpu))
	assert.ErrorContains(t, err, "neg.f32 d, a: 1 of ")
	assert.ErrorContains(t, err, "a=0x3f800000(1): H100 (CUDA 13.0) gave 0x00000000(0), got 0x40000000(2)")
}

func TestStaleRecordingIsRefused(t *testing.T) {
	original := launch("k", 1, 1, in(int32(1)), int32(2), out(4))
	rec := recording{Results: []recorded{{original.digest(), make([]byte, 4)}}}
	require.NoError(t, rec.check(original, make([]byte, 4)))
	edited := original
	edited.source = "ret;"
	for _, tr := range []trial{
		edited,
		launch("k", 1, 2, in(int32(1)), int32(2), out(4)),
		launch("k", 1, 1, in(int32(9)), int32(2), out(4)),
		launch("k", 1, 1, in(int32(1)), int32(9), out(4)),
	} {
		assert.ErrorIs(t, rec.check(tr, make([]byte, 4)), errStale)
	}
}

var (
	entry       = regexp.MustCompile(`\.entry (\w+)`)
	approximate = regexp.MustCompile(`\.(approx|full)\.`)
)

func TestEveryKernelIsLaunched(t *testing.T) {
	for _, s := range kernelSuites() {
		launched := generate(len(s.trials), func(i int) string { return s.trials[i].kernel })
		for _, match := range entry.FindAllStringSubmatch(s.ptx, -1) {
			// CUB puts a kernel of its own, with a C++ name, in every module.
			if !strings.HasPrefix(match[1], "_Z") {
				assert.Contains(t, launched, match[1], s.name)
			}
		}
	}
}

func TestOnlyApproximateCodeHasATolerance(t *testing.T) {
	for _, s := range allSuites() {
		for _, tr := range s.trials {
			if tr.tolerance == nil {
				continue
			}
			_, body, _ := strings.Cut(s.ptx, ".entry "+tr.kernel+"(")
			body, _, _ = strings.Cut(body, "\n}\n")
			if strings.Contains(body, "call.uni") {
				body = s.ptx
			}
			assert.True(t, approximate.MatchString(body), "%s: %s", s.name, tr.name)
		}
	}
}

func TestEveryRecordingIsReplayed(t *testing.T) {
	suites := allSuites()
	want := generate(len(suites), func(i int) string { return recordingPath(suites[i].name) })
	assert.ElementsMatch(t, want, must(fs.Glob(testdata, recordingPath("*"))))
}

func TestPTXHasNoAbsolutePaths(t *testing.T) {
	// A file's name, or the bytes of "/tmp/" in DWARF.
	absolute := regexp.MustCompile(`\.file\s+\d+\s+"/|47,116,109,112,47`)
	for _, s := range kernelSuites() {
		assert.Empty(t, absolute.FindString(s.ptx), s.name)
	}
}
