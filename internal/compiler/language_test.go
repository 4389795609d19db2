package compiler_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/bindgen"
	"github.com/purecuda/purecuda/internal/compiler"
	"github.com/purecuda/purecuda/internal/compiler/opt"
	"github.com/purecuda/purecuda/internal/compiler/testdata/language"
	"github.com/purecuda/purecuda/internal/testing/dltest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

// arguments returns pairs of small numbers, of numbers at the edges of each type, and of random ones.
func arguments() (pairs [][2]uint64) {
	for n := range uint64(36) {
		pairs = append(pairs, [2]uint64{n / 6, n % 6})
	}
	edges := []uint64{
		0, 1, 6, 7, 8, 15, 16, 17, 31, 32, 63, 64, 127, 128, 255, 1 << 15, 1 << 31, 1 << 32, 1 << 63, math.MaxInt64, math.MaxUint64, math.MaxUint64 - 1,
		math.Float64bits(math.Inf(1)), math.Float64bits(-1.5), 0x7f800000 << 32,
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, edge := range edges {
		pairs = append(pairs, [2]uint64{edge, math.MaxUint64}, [2]uint64{edge, edges[random.IntN(len(edges))]},
			[2]uint64{random.Uint64(), edge}, [2]uint64{random.Uint64(), random.Uint64()})
	}
	if dltest.Race() { // which is ten times as slow
		return pairs[:52]
	}
	return pairs
}

// runAsGo returns what f computes, or else where it panics and with what.
func runAsGo(f func(*language.Results, uint64, uint64), a, b uint64) (r language.Results, where, message string) {
	defer func() {
		if value := recover(); value != nil {
			callers := make([]uintptr, 32)
			frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
			frame, _ := frames.Next()
			for strings.HasPrefix(frame.Function, "runtime.") {
				frame, _ = frames.Next()
			}
			where, message = fmt.Sprintf("/%s:%d,", path.Base(frame.File), frame.Line), fmt.Sprint(value)
		}
	}()
	f(&r, a, b)
	return r, "", ""
}

func TestLanguageOnDevice(t *testing.T) {
	variants := map[string][]string{"optimised": nil}
	if !dltest.Race() {
		variants["plain"] = opt.Optional()
	}
	for variant, disabled := range variants {
		t.Run(variant, func(t *testing.T) {
			kernels := compileAll(t, "language", variant, compiler.Options{Disable: disabled})
			require.Len(t, kernels, len(language.Cases))
			onEachGPU(t, func(t *testing.T, dev *driver.Device) {
				for _, f := range language.Cases {
					name := bindgen.Exported(path.Ext(runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name()))
					t.Run(name, func(t *testing.T) { compareWithGo(t, dev, kernels[name].load(), f) })
				}
			})
		})
	}
}

func compareWithGo(t *testing.T, dev *driver.Device, k *abi.Kernel, f func(*language.Results, uint64, uint64)) {
	s := Stream(t, dev)
	out := Alloc[uint64](t, s, len(language.Results{}))
	finished := 0
	for _, args := range arguments() {
		var got language.Results
		require.NoError(t, out.CopyFrom(s, got[:]))
		var l abi.Launch
		l.Begin(k, s)
		abi.Pointer(&l, "r", out, len(got), driver.Write)
		abi.Value(&l, args[0])
		abi.Value(&l, args[1])
		require.NoError(t, l.RunThreads(oneThread, nil))
		err := s.Sync()

		want, where, message := runAsGo(f, args[0], args[1])
		if where != "" {
			require.ErrorIs(t, err, driver.ErrPanic, "%#x: Go says %s", args, message)
			if !strings.Contains(err.Error(), "math/bits/") { // Go's compiler does not call those functions
				require.ErrorContains(t, err, where, "%#x", args)
			}
			require.True(t, strings.HasSuffix(err.Error(), "): "+message), "%#x: Go says %q, and the kernel %q", args, message, err)
			continue
		}
		require.NoError(t, err, "%#x", args)
		require.NoError(t, out.CopyTo(s, got[:]))
		require.Equal(t, want, got, "%#x", args)
		finished++
	}
	require.Positive(t, finished, "every run panics")
}
