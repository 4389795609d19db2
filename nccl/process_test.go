package nccl_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/nccl"
)

// These tell a process that it is one rank of a test.
const (
	rankVariable   = "PURECUDA_TEST_RANK"
	folderVariable = "PURECUDA_TEST_FOLDER"
)

// A process is one of those that a test runs in, all on one GPU.
type process struct {
	t          testing.TB
	dev        *driver.Device
	rank, size int
	folder     string // through which they signal to each other
}

// environment keeps NCCL on the loopback interface, and makes each rank a host of its own: NCCL refuses two on one GPU.
func environment(rank int) []string {
	return []string{"NCCL_SOCKET_IFNAME=lo", "NCCL_IB_DISABLE=1", "NCCL_RAS_ENABLE=0", fmt.Sprint("NCCL_HOSTID=rank", rank)}
}

// newProcess returns this process, and reports whether the test itself started it. It skips without a GPU or NCCL.
func newProcess(t testing.TB, size int) (p process, child bool) {
	p = process{t: t, dev: drivertest.RealGPU(t), size: size, folder: os.Getenv(folderVariable)}
	if _, _, _, err := nccl.Version(); errors.Is(err, nccl.ErrNotFound) {
		t.Skip("needs NCCL: ", err)
	}
	if p.folder == "" {
		p.folder = t.TempDir()
		return p, false
	}
	p.rank = testkit.Must(strconv.Atoi(os.Getenv(rankVariable)))
	return p, true
}

// spawn runs the test or benchmark again for each rank from first on. The test ends when they have, and fails if one does.
func (p process) spawn(first int) {
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(p.t.Name()), "/", "$/^") + "$"
	args := []string{"-test.v", "-test.run", pattern}
	_, benchmark := p.t.(*testing.B)
	if benchmark {
		args = []string{"-test.run", "^$", "-test.bench", pattern, "-test.benchtime", "1x"}
	}
	for rank := first; rank < p.size; rank++ {
		cmd := exec.CommandContext(within(p.t, 5*longWait), testkit.Must(os.Executable()), args...)
		cmd.Env = append(append(os.Environ(), environment(rank)...), fmt.Sprint(rankVariable, "=", rank), folderVariable+"="+p.folder)
		if cmd.Stderr = p.t.Output(); !benchmark || testing.Verbose() { // a benchmark would show it even on success
			cmd.Stdout = cmd.Stderr
		}
		require.NoError(p.t, cmd.Start())
		p.t.Cleanup(func() { assert.NoError(p.t, cmd.Wait(), "rank %d", rank) })
	}
}

// inProcesses runs script in size processes.
func inProcesses(t *testing.T, size int, script func(process)) {
	t.Parallel()
	if p, child := newProcess(t, size); child {
		script(p)
	} else {
		p.spawn(0)
	}
}

func (p process) signal(name string, text []byte) {
	path := filepath.Join(p.folder, name)
	require.NoError(p.t, os.WriteFile(path+".new", text, 0o600))
	require.NoError(p.t, os.Rename(path+".new", path))
}

func (p process) await(name string) (text []byte) {
	require.Eventually(p.t, func() bool {
		var err error
		text, err = os.ReadFile(filepath.Join(p.folder, name))
		return err == nil
	}, longWait, 5*time.Millisecond)
	return text
}

// shareID returns an ID that rank 0 has made.
func (p process) shareID(name string) (id nccl.ID) {
	if p.rank == 0 {
		p.signal(name, testkit.Must(testkit.Must(nccl.NewID(p.dev)).MarshalText()))
	}
	require.NoError(p.t, id.UnmarshalText(p.await(name)))
	return id
}

func (p process) join() rank {
	c, err := nccl.Join(within(p.t, longWait), p.dev, p.shareID("id"), p.rank, p.size)
	require.NoError(p.t, err)
	return newRank(p.t, c)
}
