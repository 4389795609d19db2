//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// asCommand is set in a process that stands in for the command.
const asCommand = "PURECUDA_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	m.Run()
}

func TestInterruptKeepsWhatWasMeasured(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, strings.Fields("bench -device cpu -csv -sweep 5000 -scale 1e-3")...)
	var stderr strings.Builder
	cmd.Env, cmd.Stderr = append(os.Environ(), asCommand+"=1"), &stderr
	pipe, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())

	lines := bufio.NewScanner(pipe)
	require.True(t, lines.Scan(), "the header")
	require.True(t, lines.Scan(), "the first case")
	assert.Regexp(t, `^sweep-1-\S+(,[\d.]+){3}$`, lines.Text())
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	_, err = io.Copy(io.Discard, pipe)
	require.NoError(t, err)

	require.Error(t, cmd.Wait())
	assert.Equal(t, 130, cmd.ProcessState.ExitCode())
	assert.Regexp(t, `(?s)measured, 0 failed; ratio.*interrupted after \d+ of 5000 cases`, stderr.String())
}
