package nvlib_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/sys/nvlib"
	"github.com/purecuda/purecuda/internal/testing/dltest"
)

type version int32

func (v version) String() string { return "v" + strconv.Itoa(int(v)) }

func TestLoad(t *testing.T) {
	errAbsent, errInit := errors.New("absent"), errors.New("init failed")
	const work = "void work(void) {} void rest(void) {}"
	for _, tc := range []struct {
		name, source string
		initErr      error
		version      version // that Version returns
		inits        int
		kind         error
		message      string
	}{
		{name: "good", source: "int version(void) { return 5; }" + work, version: 5, inits: 1},
		{name: "absent", kind: errAbsent, message: "; ask for it"},
		{name: "old", source: "int version(void) { return 4; }" + work, kind: errs.Unsupported, message: "is Lib v4, but v5 or later is needed"},
		{name: "no version", source: work, kind: dl.ErrMissingSymbol},
		{name: "failed init", source: "int version(void) { return 6; }" + work, initErr: errInit, inits: 1, kind: errInit},
		{name: "incomplete", source: "int version(void) { return 6; }", version: 6, inits: 1, kind: errs.Unsupported, message: "is Lib v6, but lacks work, rest"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			path := dltest.Build(t, "lib.so", tc.source)
			if tc.source == "" {
				require.NoError(t, os.Remove(path))
			}
			file := &dl.Library{Name: "Lib", Candidates: func() ([]string, string) { return []string{path}, "" }}
			inits := 0
			lib := nvlib.Library[version]{
				File: file, NotFound: errAbsent, Install: "ask for it", Oldest: 5,
				ReadVersion: func() (version, error) {
					v, err := (&dl.Proc{Lib: file, Name: "version"}).Call3(0, 0, 0)
					return version(v), err
				},
				Init:     func(version) error { inits++; return tc.initErr },
				Required: []*dl.Proc{{Lib: file, Name: "work"}, {Lib: file, Name: "rest"}},
			}
			for range 2 {
				_, err := lib.Load()
				require.ErrorIs(t, err, tc.kind)
				if tc.message != "" {
					assert.ErrorContains(t, err, tc.message)
				}
				v, err := lib.Version()
				assert.Equal(t, tc.version, v)
				assert.Equal(t, tc.version == 0, err != nil)
			}
			assert.Equal(t, tc.inits, inits)
		})
	}
}

func TestToolkitSearchOrder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a system with shared objects")
	}
	root := t.TempDir()
	for _, dir := range []string{"home/lib64", "home/lib", "conda/lib"} {
		require.NoError(t, os.MkdirAll(filepath.Join(root, dir), 0o755))
	}
	t.Setenv("CUDA_HOME", root+"/home")
	t.Setenv("CUDA_PATH", root+"/absent")
	t.Setenv("CONDA_PREFIX", root+"/conda")
	want := []string{
		root + "/home/lib64/new", root + "/home/lib64/old", root + "/home/lib/new", root + "/home/lib/old",
		"new", "old", root + "/conda/lib/new", root + "/conda/lib/old",
	}
	assert.Equal(t, want, nvlib.InToolkit("new", "old")[:len(want)])
}
