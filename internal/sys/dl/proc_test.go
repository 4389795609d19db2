package dl_test

import (
	"runtime"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/testing/dltest"
)

const procSource = probe + `
typedef long long word;
typedef struct { unsigned char bytes[128]; } big;

word digits(word a, word b, word c) { return 100*a + 10*b + c; }
word weigh(word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11, word a12,
	word a13, word a14, word a15, word a16, word a17, word a18, word a19, word a20, word a21, word a22, word a23, word a24) {
	word all[] = {a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24}, sum = 0;
	for (int i = 0; i < 24; i++) sum += (i + 1) * all[i];
	return (word)__builtin_frame_address(0) % 16 ? -1 : sum;
}
const char *greeting(void) { return "hello"; }
void store_after(void (*callback)(void *), void *arg, word *out) { callback(arg); *out = 42; }
word around(word a, word b, big value, word c) {
	for (int i = 0; i < 128; i++) if (value.bytes[i] != i) return -1;
	return digits(a, b, c);
}`

func procLibrary(t *testing.T) *dl.Library {
	lib := newLibrary("", dltest.Build(t, "procs.so", procSource))
	require.NoError(t, lib.Load())
	return lib
}

func TestCallBeforeLoadIsNotRemembered(t *testing.T) {
	lib := newLibrary("", dltest.Build(t, "probe.so", probe))
	present, absent := dl.Proc{Lib: lib, Name: "probe"}, dl.Proc{Lib: lib, Name: "absent"}
	_, err := present.Call3(0, 0, 0)
	require.ErrorIs(t, err, dl.ErrNotLoaded)

	require.NoError(t, lib.Load())
	for range 2 {
		r, err := present.Call3(0, 0, 0)
		require.NoError(t, err)
		assert.Equal(t, int32(7), int32(r))
		_, err = absent.Call3(0, 0, 0)
		require.ErrorIs(t, err, dl.ErrMissingSymbol)
	}
	assert.False(t, lib.Has("probe\x00more"))
}

func TestConcurrentCallsKeepTheirArguments(t *testing.T) {
	digits := dl.Proc{Lib: procLibrary(t), Name: "digits"}
	var wg sync.WaitGroup
	for g := range uintptr(8) {
		wg.Go(func() {
			for i := range uintptr(2000) {
				if r, _ := digits.Call3(g, 1, i); !assert.Equal(t, 100*g+10+i, r) {
					return
				}
			}
		})
	}
	wg.Wait()
}

func TestManyArgumentsArriveInOrderOnAnAlignedStack(t *testing.T) {
	weigh := dl.Proc{Lib: procLibrary(t), Name: "weigh"}
	r, err := weigh.Call24(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24)
	require.NoError(t, err)
	const sumOfSquares = 24 * 25 * 49 / 6 // any other order gives less
	assert.EqualValues(t, sumOfSquares, r)
}

func TestCallStruct(t *testing.T) {
	value := make([]byte, 128)
	for i := range value {
		value[i] = byte(i)
	}
	around := dl.Proc{Lib: procLibrary(t), Name: "around"}
	r, err := around.CallStruct(value, 2, 1, 2, 3)
	require.NoError(t, err)
	assert.Equal(t, uintptr(123), r)
}

// growStack forces the goroutine's stack to be copied.
func growStack(depth uintptr) byte {
	var pad [1024]byte
	if depth > 0 {
		pad[depth%1024] = growStack(depth - 1)
	}
	return pad[depth/2%1024]
}

func TestPointerArgumentSurvivesStackGrowth(t *testing.T) {
	storeAfter := dl.Proc{Lib: procLibrary(t), Name: "store_after"}
	var got uintptr
	callback := dl.NewCallback(func(depth uintptr) {
		got = depth
		growStack(depth)
		runtime.GC()
	})
	var out int64
	_, err := storeAfter.Call3(callback, 2000, uintptr(unsafe.Pointer(&out)))
	require.NoError(t, err)
	assert.Equal(t, uintptr(2000), got)
	assert.Equal(t, int64(42), out)
}

func TestStrings(t *testing.T) {
	assert.Empty(t, dl.GoString(nil))
	assert.Empty(t, dl.GoString(dl.CString("")))
	assert.Equal(t, "naïve", dl.GoString(dl.CString("naïve")))

	greeting := dl.Proc{Lib: procLibrary(t), Name: "greeting"}
	r, err := greeting.Call3(0, 0, 0)
	require.NoError(t, err)
	assert.Equal(t, "hello", dl.StringAt(r))
}
