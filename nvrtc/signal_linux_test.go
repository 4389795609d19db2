package nvrtc_test

import (
	"os"
	"os/signal"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/testing/dltest"
	"github.com/purecuda/purecuda/nvrtc"
)

// actions returns the kernel's struct sigaction for each standard signal.
func actions(t *testing.T) (all [32][4]uint64) {
	for sig := 1; sig < len(all); sig++ {
		_, _, errno := syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(sig), 0, uintptr(unsafe.Pointer(&all[sig])), 8, 0, 0)
		require.Zero(t, errno)
	}
	return all
}

func TestSignalsReachGoDuringAndAfterACompile(t *testing.T) {
	needLibrary(t)
	if !dltest.InChild(t, func() []string { return nil }) {
		return
	}
	received := make(chan os.Signal, 1)
	signal.Notify(received, syscall.SIGINT, syscall.SIGTERM)
	before := actions(t)
	check := func() {
		require.Equal(t, before, actions(t))
		for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
			require.NoError(t, syscall.Kill(os.Getpid(), sig))
			assert.Equal(t, sig, <-received)
		}
	}

	compiled := make(chan error, 1)
	go func() {
		_, err := nvrtc.Compile(affine, nvrtc.Names("affine<int, 3>"))
		compiled <- err
	}()
	for len(compiled) == 0 {
		check()
	}
	require.NoError(t, <-compiled)
	check()
}
