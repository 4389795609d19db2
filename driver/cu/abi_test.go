package cu

import (
	_ "embed"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/testing/dltest"
)

//go:embed testdata/abi.c
var abiSource string

// withDriver runs the test in a process whose driver is built from source, and reports whether this is that process.
func withDriver(t *testing.T, source string) bool {
	env := func() []string { return []string{"PURECUDA_LIBRARY=" + dltest.Build(t, "libcuda.so.1", source)} }
	if !dltest.InChild(t, env) {
		return false
	}
	require.NoError(t, Load())
	return true
}

func TestCallingConvention(t *testing.T) {
	if !withDriver(t, abiSource) {
		return
	}
	var (
		p     DevicePtr
		event Event
		bytes [IpcHandleSize]byte
	)
	for i := range bytes {
		bytes[i] = byte(i + 1)
	}

	t.Run("size above 4 GiB", func(t *testing.T) {
		assert.Equal(t, Success, MemAllocV2(&p, 5<<32))
		assert.Equal(t, DevicePtr(5<<32+1), p)
	})
	t.Run("floats", func(t *testing.T) {
		assert.Equal(t, Success, ParamSetf(1, -2, 3.5))
		assert.Equal(t, ErrorInvalidValue, ParamSetf(1, -2, 3.25))
		assert.Equal(t, Success, TexRefSetMipmapLevelClamp(1, -0.25, 8.5))
	})
	t.Run("small struct", func(t *testing.T) {
		assert.Equal(t, Success, MemAdviseV2(1, 2, 3, MemLocation{Type: 2, Id: -1}))
		assert.Equal(t, Success, MemPrefetchAsyncV2(1, 2, MemLocation{Type: 1, Id: 7}, 4, 5))
	})
	t.Run("large struct", func(t *testing.T) {
		assert.Equal(t, Success, IpcOpenMemHandleV2(&p, IpcMemHandle{Reserved: bytes}, 1))
		assert.Equal(t, DevicePtr(9), p)
		assert.Equal(t, Success, IpcOpenEventHandle(&event, IpcEventHandle{Reserved: bytes}))
		assert.Equal(t, Event(8), event)
	})
	t.Run("callback", func(t *testing.T) {
		var got uintptr
		assert.Equal(t, Success, LaunchHostFunc(0, NewHostFn(func(data uintptr) { got = data }), 77))
		assert.Equal(t, uintptr(77), got)
	})
	t.Run("missing symbol", func(t *testing.T) {
		assert.True(t, Has("cuMemAlloc_v2"))
		assert.False(t, Has("cuMemFree_v2"))
		assert.Equal(t, ErrorMissingSymbol, MemFreeV2(p))
		assert.Equal(t, ErrorMissingSymbol, TexRefSetMipmapLevelBias(1, 2))
		assert.Equal(t, ErrorMissingSymbol, IpcOpenMemHandle(&p, IpcMemHandle{}, 0))
	})
	t.Run("no allocation", func(t *testing.T) {
		launch := newLaunch()
		require.Equal(t, Success, launch())
		if dltest.Race() {
			t.Skip("calls allocate under the race detector")
		}
		assert.Zero(t, testing.AllocsPerRun(100, func() {
			launch()
			MemAllocV2(&p, 1)
			MemAdviseV2(1, 2, 3, MemLocation{})
			MemFreeV2(p)
		}))
	})
}

// newLaunch returns the call that abi.c's cuLaunchKernel expects.
func newLaunch() func() Result {
	arg := int32(10)
	params := []unsafe.Pointer{unsafe.Pointer(&arg)}
	return func() Result { return LaunchKernel(1, 2, 3, 4, 5, 6, 7, 1<<32-1, 9, &params[0], nil) }
}

// recorderSource is a library in which each symbol returns its index and leaves its arguments for "argument".
func recorderSource() string {
	var params, names []string
	for i := range 18 {
		names = append(names, fmt.Sprint("a", i))
		params = append(params, "long long "+names[i])
	}
	var b strings.Builder
	fmt.Fprintf(&b, "static struct words { long long a[18]; } last;\nlong long argument(int i) { return last.a[i]; }\n")
	fmt.Fprintf(&b, "#define RECORD(name, index) int name(%s) { last = (struct words){{%s}}; return index; }\n",
		strings.Join(params, ", "), strings.Join(names, ", "))
	for i, s := range symbols {
		fmt.Fprintf(&b, "RECORD(%s, %d)\n", s.name, i)
	}
	return b.String()
}

// distinctArgs makes arguments for fn. words is what C should see, or nil if floats or structs make that depend on the system.
func distinctArgs(fn reflect.Type) (args []reflect.Value, words []uintptr) {
	plain := true
	for i := range fn.NumIn() {
		v, word := reflect.New(fn.In(i)).Elem(), uintptr(i+1)
		switch {
		case v.CanInt():
			v.SetInt(int64(word))
		case v.CanUint():
			v.SetUint(uint64(word))
		case v.Kind() == reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
			word = v.Pointer()
		case v.Kind() == reflect.UnsafePointer:
			v.SetPointer(unsafe.Pointer(new(int)))
			word = v.Pointer()
		default:
			plain = false
		}
		args, words = append(args, v), append(words, word)
	}
	if !plain {
		return args, nil
	}
	return args, words
}

func TestEveryWrapperReachesItsSymbol(t *testing.T) {
	if !withDriver(t, recorderSource()) {
		return
	}
	argument := dl.Proc{Lib: &library, Name: "argument"}
	for i, s := range symbols {
		fn := reflect.ValueOf(wrappers[i])
		args, words := distinctArgs(fn.Type())
		assert.Equal(t, int64(i), fn.Call(args)[0].Int(), s.name)
		for j, want := range words {
			got, err := argument.Call3(uintptr(j), 0, 0)
			require.NoError(t, err)
			assert.Equal(t, want, got, "argument %d of %s", j, s.name)
		}
	}
}

func TestEveryWrapperFailsWithoutALibrary(t *testing.T) {
	if !dltest.InChild(t, func() []string { return nil }) {
		return
	}
	for i, s := range symbols {
		fn := reflect.ValueOf(wrappers[i])
		args, _ := distinctArgs(fn.Type())
		assert.Equal(t, ErrorNotLoaded, fn.Call(args)[0].Interface(), s.name)
	}
	assert.False(t, Has("cuInit"))
	assert.Empty(t, Path())
}

// BenchmarkLaunchKernel measures the binding alone, against a function that only checks its arguments.
func BenchmarkLaunchKernel(b *testing.B) {
	path := dltest.Build(b, "libcuda.so.1", abiSource, "-O2")
	fake := dl.Library{Candidates: func() ([]string, string) { return []string{path}, "" }}
	require.NoError(b, fake.Load())
	procLaunchKernel = dl.Proc{Lib: &fake, Name: "cuLaunchKernel"}
	defer func() { procLaunchKernel = dl.Proc{Lib: &library, Name: "cuLaunchKernel"} }()

	launch := newLaunch()
	b.ReportAllocs()
	for b.Loop() {
		if r := launch(); r != Success {
			b.Fatal(r)
		}
	}
}
