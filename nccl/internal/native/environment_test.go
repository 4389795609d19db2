package native

import (
	"os"
	"os/user"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/testing/dltest"
)

func TestSettingsFromConfFile(t *testing.T) {
	for _, tc := range []struct {
		name, conf, want string
		emptyVariable    bool
	}{
		{name: "blocking", conf: "NCCL_DEBUG=WARN\nNCCL_COMM_BLOCKING=1\n", want: "nccl.conf sets NCCL_COMM_BLOCKING to 1, and"},
		{name: "CRLF", conf: "NCCL_COMM_BLOCKING=0\r\n", want: "sets NCCL_COMM_BLOCKING to 0, and"},
		{name: "no final newline", conf: "NCCL_COMM_SPLIT_SHARE_RESOURCES=0", want: "sets NCCL_COMM_SPLIT_SHARE_RESOURCES to 0"},
		{name: "lines that NCCL ignores", conf: "#NCCL_COMM_BLOCKING=1\n NCCL_COMM_BLOCKING=1\nNCCL_COMM_BLOCKING = 1\n"},
		{name: "the first line wins", conf: "NCCL_COMM_BLOCKING=\nNCCL_COMM_BLOCKING=1\n"},
		{name: "an empty variable wins", conf: "NCCL_COMM_BLOCKING=1\n", emptyVariable: true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "nccl.conf")
			require.NoError(t, os.WriteFile(file, []byte(tc.conf), 0o644))
			t.Setenv("NCCL_CONF_FILE", file)
			if tc.emptyVariable {
				t.Setenv("NCCL_COMM_BLOCKING", "")
			}
			err := checkEnvironment(22809)
			if tc.want == "" {
				require.NoError(t, err)
				return
			}
			require.ErrorIs(t, err, errs.Unsupported)
			assert.ErrorContains(t, err, tc.want)
		})
	}
}

func TestConfFiles(t *testing.T) {
	if !dltest.InChild(t, func() []string {
		path := dltest.Build(t, "libnccl.so", versionOnly, "-DVERSION=22809", "-Wl,--no-as-needed", "-lc")
		return []string{"PURECUDA_NCCL_LIBRARY=" + path, "HOME=/elsewhere", "USER=", "NCCL_CONF_FILE=/chosen"}
	}) {
		return
	}
	_, loadErr := Load()
	require.NoError(t, loadErr)
	assert.Equal(t, []string{"/chosen", "/etc/nccl.conf"}, confFiles(22304))

	want := []string{"/etc/nccl.conf"}
	if me, err := user.Current(); err == nil { // a container may run as a user that it does not list
		want = []string{filepath.Join(me.HomeDir, ".nccl.conf"), "/etc/nccl.conf"}
	}
	assert.Equal(t, want, confFiles(22203))
}
