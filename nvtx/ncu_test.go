package nvtx_test

import (
	"os"
	"os/exec"
	"regexp"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/nvtx"
)

// TestNsightComputeSelectsKernelsByRange runs itself under ncu. A launch is known by the size of its grid.
func TestNsightComputeSelectsKernelsByRange(t *testing.T) {
	dev := drivertest.RealGPU(t)
	if nvtx.Enabled() {
		launch := func(blocks int) {
			cfg := One
			cfg.Grid.X = blocks
			assert.NoError(t, Kernel(dev, "nothing").Launch(dev.Stream(), cfg))
		}
		onAnotherGoroutine := func(f func()) {
			var other sync.WaitGroup
			other.Go(f)
			other.Wait()
		}
		launch(1)
		nvtx.Do("request", func() {
			launch(2)
			onAnotherGoroutine(func() { launch(3) })
			nvtx.Mark("halfway")
			nvtx.Do("step", func() { launch(4) })
		})
		batch := nvtx.Start("batch")
		onAnotherGoroutine(func() {
			launch(5)
			batch.End()
		})
		launch(6)
		require.NoError(t, dev.Stream().Sync())
		return
	}

	if _, err := exec.LookPath("ncu"); err != nil {
		t.Skip("needs Nsight Compute's ncu")
	}
	out, err := exec.Command("ncu", "--nvtx", "--nvtx-include", "request/", "--nvtx-include", "batch", "--clock-control", "none",
		"--metrics", "launch__grid_size", Must(os.Executable()), "-test.run", "^"+t.Name()+"$").CombinedOutput()
	t.Logf("%s", out)
	if regexp.MustCompile("ERR_NVGPUCTRPERM|Failed to initialize the profiler").Match(out) {
		t.Skip("needs a machine on which ncu may profile")
	}
	require.NoError(t, err)
	var grids []string
	for _, match := range regexp.MustCompile(`nothing \((\d+), 1, 1\)`).FindAllSubmatch(out, -1) {
		grids = append(grids, string(match[1]))
	}
	assert.Equal(t, []string{"2", "4", "5"}, grids)
	assert.Contains(t, string(out), "step")
}
