package main

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
)

// environment returns a getenv for settings such as "A=1 B=2".
func environment(settings string) func(string) string {
	values := map[string]string{}
	for setting := range strings.FieldsSeq(settings) {
		name, value, _ := strings.Cut(setting, "=")
		values[name] = value
	}
	return func(name string) string { return values[name] }
}

func TestFindRankEnv(t *testing.T) {
	const slurm = "SLURM_PROCID=5 SLURM_NTASKS=16 SLURM_LOCALID=1 SLURM_JOB_ID=77 SLURM_STEP_ID=0 "
	for settings, want := range map[string]*rankEnv{
		"":                    nil,
		"SLURM_NTASKS=16":     nil,
		"RANK=1 WORLD_SIZE=2": {1, 2, 1, "----"},
		slurm:                 {5, 16, 1, "-77-0"},
		slurm + "RANK=9 WORLD_SIZE=32 LOCAL_RANK=2 MASTER_ADDR=::1 MASTER_PORT=29500":                           {9, 32, 2, "-%3A%3A1-29500--"},
		slurm + "OMPI_COMM_WORLD_RANK=3 OMPI_COMM_WORLD_SIZE=4 OMPI_COMM_WORLD_LOCAL_RANK=3 PMIX_NAMESPACE=a/b": {3, 4, 3, "-a%2Fb-"},
	} {
		got, err := findRankEnv(environment(settings))
		require.NoError(t, err)
		assert.Equal(t, want, got, settings)
	}
	for settings, want := range map[string]string{
		"RANK=-1 WORLD_SIZE=2 LOCAL_RANK=0": `$RANK is "-1", want a number from 0 on`,
		"RANK=0 WORLD_SIZE=2 LOCAL_RANK=x":  `$LOCAL_RANK is "x", want a number from 0 on`,
		"RANK=2 WORLD_SIZE=2 LOCAL_RANK=0":  "$RANK is 2, but $WORLD_SIZE is 2",
	} {
		_, err := findRankEnv(environment(settings))
		assert.EqualError(t, err, want)
	}
}

func TestRunFallsBackToEmulatedGPUs(t *testing.T) {
	if gpus, _ := driver.Devices(); len(gpus) > 0 {
		t.Skip("needs a machine without a GPU")
	}
	const result = ": transposed 21x10, and all 210 elements are in their place\n"
	for settings, want := range map[string]string{
		"":                                 "rank 0 of 4 on emu" + result,
		"RANK=0 WORLD_SIZE=3 LOCAL_RANK=0": "rank 0 of 3 on emu" + result,
		"RANK=1 WORLD_SIZE=3 LOCAL_RANK=1": "",
	} {
		var out strings.Builder
		require.NoError(t, run(t.Context(), &out, options{rows: 21, cols: 10, emulated: 4}, environment(settings)))
		assert.Equal(t, want, out.String())
	}
	assert.ErrorContains(t, run(t.Context(), nil, options{rows: -1, cols: 10, emulated: 2}, environment("")), "negative size")
}

func TestRanksJoinThroughAFile(t *testing.T) {
	gpus, folder := drivertest.NewGPUs(t, 3), t.TempDir()
	var out strings.Builder
	results := make(chan error)
	for rank, dev := range gpus {
		go func() {
			c, err := (&rankEnv{rank: rank, size: len(gpus)}).join(t.Context(), dev, folder)
			if err == nil {
				err = work(t.Context(), &out, c, 5, 7)
				assert.NoError(t, c.Close())
			}
			results <- err
		}()
	}
	for range gpus {
		require.NoError(t, <-results)
	}
	assert.Contains(t, out.String(), "all 35 elements are in their place")
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Empty(t, left)

	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err = (&rankEnv{rank: 1, size: 2}).join(ctx, gpus[0], folder)
	assert.ErrorContains(t, err, "rank 0 has not written")
}
