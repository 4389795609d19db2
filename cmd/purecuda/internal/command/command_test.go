package command

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	_ "github.com/purecuda/purecuda/internal/testing/strict" // every emulated GPU is strict
)

type outcome struct {
	code     int
	out, err string
}

func run(t *testing.T, stdin, line string, more ...string) outcome {
	var out, err strings.Builder
	code := Run(t.Context(), append(strings.Fields(line), more...), Streams{strings.NewReader(stdin), &out, &err})
	return outcome{code, out.String(), err.String()}
}

func TestHelp(t *testing.T) {
	for line, want := range map[string]string{
		"-h": usage, "--help": usage, "help": usage,
		"info -h": infoUsage, "version -h": versionUsage, "bench -csv --help": benchUsage, "help bench": benchUsage,
	} {
		assert.Equal(t, outcome{out: want}, run(t, "", line), line)
	}
}

func TestBadUsage(t *testing.T) {
	for line, want := range map[string]string{
		"":                        "Usage:",
		"bnech":                   `"bnech" is not a command`,
		"help me":                 `"me" is not a command`,
		"info -xml":               "purecuda info: flag provided but not defined: -xml; -h lists the flags",
		"version 2":               `"2" is not a flag`,
		"bench -sweep 0":          "-sweep is 0, want 1 to 100000",
		"bench -algo -cases x":    "give -cases or -algo, not both",
		"bench -small":            "-small needs -sweep",
		"bench -seed 3":           "-seed needs -sweep",
		"bench -sweep 1 -cases x": "not both",
		"bench -cases=":           "-cases is empty",
		"bench -cases absent.csv": "absent.csv",
		"bench -cases -":          "standard input: no line is a header",
		"bench -calls 0":          "-calls is 0",
		"bench -scale NaN":        "-scale is NaN",
		"bench -scale -1":         "-scale is -1",
		"bench -scale 1e8":        "transpose-square-4 at -scale 1e+08: a matrix of this case has more than the limit",
		"bench -run (":            "missing closing )",
		"bench -run nothing":      `-run "nothing" matches no case`,
		"bench -device gpu":       `use "auto", "cuda"`,
	} {
		got := run(t, "", line)
		assert.Equal(t, exitUsage, got.code, line)
		assert.Contains(t, got.err, want, line)
		assert.Empty(t, got.out, line)
	}
}

func TestVersion(t *testing.T) {
	for _, line := range []string{"version", "--version"} {
		got := run(t, "", line)
		assert.Zero(t, got.code)
		assert.Regexp(t, `^purecuda \S+ `, got.out)
		assert.Contains(t, got.out, runtime.Version()+" "+runtime.GOOS+"/"+runtime.GOARCH)
	}
}

func TestInfo(t *testing.T) {
	t.Setenv("PURECUDA_DEVICE", "emu")
	gpus, _ := driver.Devices()

	text := run(t, "", "info")
	assert.Zero(t, text.code)
	assert.Contains(t, text.out, "default  emu")
	assert.Equal(t, len(gpus) == 0, strings.Contains(text.out, "What to do"))

	var m machine
	require.NoError(t, json.Unmarshal([]byte(run(t, "", "info -json").out), &m))
	assert.Equal(t, runtime.Version(), m.Go)
	assert.Equal(t, "emu", m.Default)
	assert.Equal(t, len(gpus) > 0, m.Driver.Status == "ok")
	require.Len(t, m.GPUs, len(gpus))
	for i, gpu := range gpus {
		assert.Equal(t, gpu.Properties().TotalMemory, m.GPUs[i].MemoryBytes)
		assert.Contains(t, text.out, gpu.Properties().Name)
	}
}

func TestAbsentDevice(t *testing.T) {
	t.Setenv("PURECUDA_DEVICE", "cuda:99")
	for _, line := range []string{"info", "info -json", "bench"} {
		got := run(t, "", line)
		assert.Equal(t, exitNoDevice, got.code, line)
		assert.Contains(t, got.err, `$PURECUDA_DEVICE is "cuda:99"`, line)
	}
}

func TestDiagnose(t *testing.T) {
	for _, tc := range []struct {
		err            error
		status, advice string
	}{
		{fmt.Errorf("x: %w", driver.ErrNoDriver), "missing", "install NVIDIA's driver"},
		{fmt.Errorf("x: %w", driver.ErrNoDevice), "no-gpu", "CUDA_VISIBLE_DEVICES"},
		{assert.AnError, "broken", "restart the machine"},
	} {
		got := diagnose(tc.err)
		assert.Equal(t, tc.status, got.Status)
		assert.Equal(t, tc.err.Error(), got.Error)
		assert.Contains(t, got.Advice[0], tc.advice)
	}
}
