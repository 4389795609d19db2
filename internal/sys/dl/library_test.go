package dl_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/testing/dltest"
)

const (
	testEnv  = "PURECUDA_TEST_LIBRARY"
	testName = "libpurecudatest.so.1"
	probe    = "int probe(void) { return 7; }"
)

func newLibrary(fallback string, names ...string) *dl.Library {
	return &dl.Library{
		Name:       "test library",
		Env:        testEnv,
		Probe:      "probe",
		Candidates: func() ([]string, string) { return names, fallback },
	}
}

// damaged builds a library and edits its bytes.
func damaged(t *testing.T, edit func([]byte) []byte) string {
	path := dltest.Build(t, testName, probe)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, edit(data), 0o755))
	return path
}

// dependent builds a library that needs the function dep, in version V2, from the library that it also returns.
func dependent(t *testing.T) (path, dependency string) {
	script := filepath.Join(t.TempDir(), "versions")
	require.NoError(t, os.WriteFile(script, []byte("V2 { global: dep; };"), 0o644))
	dependency = dltest.Build(t, "libdependency.so", "int dep(void) { return 1; }", "-Wl,--version-script="+script)
	return dltest.Build(t, testName, "int dep(void); int probe(void) { return dep(); }", dependency), dependency
}

var faults = []struct {
	name, want string
	build      func(t *testing.T) string
}{
	{"empty", "file too short", func(t *testing.T) string {
		return damaged(t, func([]byte) []byte { return nil })
	}},
	{"truncated", "is truncated: it has 2000 bytes", func(t *testing.T) string {
		return damaged(t, func(b []byte) []byte { return b[:2000] })
	}},
	{"not ELF", "invalid ELF header", func(t *testing.T) string {
		return damaged(t, func(b []byte) []byte { return b[1:] })
	}},
	{"32 bits", "another architecture", func(t *testing.T) string {
		return damaged(t, func(b []byte) []byte { b[4] = 1; return b })
	}},
	{"other processor", "machine 21", func(t *testing.T) string {
		return damaged(t, func(b []byte) []byte { b[18] = 21; return b })
	}},
	{"undefined symbol", "undefined symbol: nowhere", func(t *testing.T) string {
		return dltest.Build(t, testName, "int nowhere(void); int probe(void) { return nowhere(); }")
	}},
	{"other library", "has no symbol probe", func(t *testing.T) string {
		return dltest.Build(t, testName, "int other(void) { return 0; }")
	}},
	{"missing dependency", "libdependency.so: cannot open", func(t *testing.T) string {
		path, dependency := dependent(t)
		require.NoError(t, os.Remove(dependency))
		return path
	}},
	{"missing symbol version", "version `V2' not found", func(t *testing.T) string {
		path, dependency := dependent(t)
		old := dltest.Build(t, "old.so", "int dep(void) { return 1; }", "-Wl,--default-symver")
		require.NoError(t, os.Rename(old, dependency))
		return path
	}},
}

func TestBrokenLibraryIsNotMissing(t *testing.T) {
	for _, fault := range faults {
		t.Run(fault.name, func(t *testing.T) {
			onPath := func() []string { return []string{"LD_LIBRARY_PATH=" + filepath.Dir(fault.build(t))} }
			if !dltest.InChild(t, onPath) {
				return
			}
			for _, name := range []string{testName, filepath.Join(os.Getenv("LD_LIBRARY_PATH"), testName)} {
				lib := newLibrary("", "libabsent.so.1", name)
				err := lib.Load()
				require.ErrorContains(t, err, fault.want)
				assert.ErrorContains(t, err, "tried libabsent.so.1, "+name)
				assert.NotErrorIs(t, err, dl.ErrNotFound)
				assert.Empty(t, lib.Path())
			}
		})
	}
}

func TestForeignLibraryEarlierOnThePathIsPassedOver(t *testing.T) {
	if !dltest.InChild(t, func() []string {
		foreign := damaged(t, func(b []byte) []byte { b[4] = 1; return b })
		good := dltest.Build(t, testName, probe)
		return []string{"LD_LIBRARY_PATH=" + filepath.Dir(foreign) + ":" + filepath.Dir(good), "WANT=" + good}
	}) {
		return
	}
	lib := newLibrary("", testName)
	require.NoError(t, lib.Load())
	assert.Equal(t, os.Getenv("WANT"), lib.Path())
}

func TestSearchOrder(t *testing.T) {
	first, second := dltest.Build(t, "first.so", probe), dltest.Build(t, "with space.so", probe)
	broken := damaged(t, func([]byte) []byte { return nil })
	absent := filepath.Join(t.TempDir(), "absent.so")

	for _, tc := range []struct {
		name, env, fallback string
		names               []string
		want, wantErr       string
	}{
		{name: "first wins", names: []string{first, second}, want: first},
		{name: "past an absent one", names: []string{absent, second}, want: second},
		{name: "past a broken one", names: []string{broken, second}, want: second},
		{name: "fallback", names: []string{absent}, fallback: second, want: second},
		{name: "fallback hides nothing", names: []string{broken}, fallback: second, wantErr: "file too short"},
		{name: "override", env: second, names: []string{first}, want: second},
		{name: "absent override", env: absent, names: []string{first}, wantErr: "$" + testEnv + " is " + absent},
		{name: "broken override", env: broken, names: []string{first}, wantErr: "file too short"},
		{name: "folder as override", env: t.TempDir(), names: []string{first}, wantErr: "Is a directory"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Setenv(testEnv, tc.env)
			lib := newLibrary(tc.fallback, tc.names...)
			err := lib.Load()
			assert.Equal(t, tc.want, lib.Path())
			assert.Equal(t, tc.want != "", lib.Has("probe"))
			if tc.wantErr == "" {
				require.NoError(t, err)
				return
			}
			require.ErrorContains(t, err, tc.wantErr)
			assert.NotErrorIs(t, err, dl.ErrNotFound)
			assert.Same(t, err, lib.Load())
		})
	}
}

func TestNotFound(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent.so")
	err := newLibrary("libabsent.so", "libabsent.so.1", absent).Load()
	require.ErrorIs(t, err, dl.ErrNotFound)
	if !dl.Supported {
		assert.ErrorContains(t, err, "built without CUDA support")
		return
	}
	assert.EqualError(t, err, "test library: library not found (tried libabsent.so.1, "+absent+
		", libabsent.so; set $"+testEnv+" to name the file)")
}
