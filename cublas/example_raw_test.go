//go:build linux && (amd64 || arm64)

package cublas_test

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/cublas"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

// scal multiplies x by alpha, with a function of cuBLAS that the package does not wrap.
func scal(s *driver.Stream, x devmem.Slice[float32], alpha float32) error {
	addr, err := cublas.Symbol("cublasSscal_v2_64")
	if err != nil {
		return err
	}
	var sscal func(handle uintptr, n int, alpha *float32, x uint64, step int) int32
	purego.RegisterFunc(&sscal, addr)
	return cublas.Do(s, func(handle uintptr) error {
		if status := sscal(handle, x.Len(), &alpha, x.Ptr(), 1); status != 0 {
			return fmt.Errorf("cublasSscal: status %d", status)
		}
		return nil
	}, driver.Writes(x))
}

func ExampleDo() {
	dev, err := driver.Open("cuda")
	if err != nil {
		log.Fatal(err)
	}
	var x [3]float32
	err = dev.Run(context.Background(), func(s *driver.Stream) error {
		onDevice := devmem.MakeFrom(s, []float32{1, 2, 3})
		return cmp.Or(scal(s, onDevice, 10), onDevice.CopyTo(s, x[:]))
	})
	fmt.Println(x, err)
}

func ExampleSymbol() {
	addr, err := cublas.Symbol("cublasGetStatusString")
	if err != nil {
		log.Fatal(err)
	}
	var statusString func(status int32) string
	purego.RegisterFunc(&statusString, addr)
	fmt.Println(statusString(15))
}

func TestDoOnAGPU(t *testing.T) {
	s := gpuStream(t)
	x := Upload(t, s, []float32{1, 2, 3})
	require.NoError(t, scal(s, x.Slice(), 10))
	g := Keep(t, Must(s.Device().Capture(func(s *driver.Stream) error { return scal(s, x.Slice(), 2) })))
	require.NoError(t, g.Launch(s))
	require.NoError(t, g.Launch(s))
	assert.Equal(t, []float32{40, 80, 120}, Must(x.Download(s)))

	// With scalars on the device, the next product would fault.
	const pointerModeDevice = 1
	for range 8 {
		require.NoError(t, cublas.Do(s, func(handle uintptr) error {
			return rawCall(Must(cublas.Symbol("cublasSetPointerMode_v2")), handle, pointerModeDevice)
		}))
	}
	c := zeros[float32](t, s, 1, 1)
	require.NoError(t, cublas.Gemm(s, c, x.Slice(), x.Slice(), cublas.TransA()))
	assert.EqualValues(t, 22400, Must(c.At(s, 0, 0)))
}
