package abi

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
)

// Kernels that users have committed report in this form, so these cases hold for good.
func TestDescribe(t *testing.T) {
	const minusOne = math.MaxUint64
	text := binary.LittleEndian.Uint64([]byte("abcdefgh"))
	sites := []Site{
		{File: "p/a.go", Line: 7, Format: "[%d] of %u", Negative: "[%d]"},
		{File: "p/a.go", Line: 8, Format: "%g %f %t 100%%"},
		{File: "p/b.go", Line: 9, Format: "%s"},
	}
	for _, c := range []struct {
		indices int
		payload core.ErrorPayload
		want    string
	}{
		{1, core.ErrorPayload{0, 5, 99, 99, 4, minusOne}, "at p/a.go:7, index 5: [4] of 18446744073709551615"},
		{3, core.ErrorPayload{0, 1, 2, 3, minusOne}, "at p/a.go:7, index (1, 2, 3): [-1]"},
		{2, core.ErrorPayload{1, minusOne, 0, 0, math.Float64bits(0.1), uint64(math.Float32bits(0.1)), 1}, "at p/a.go:8, combining results: 0.1 0.1 true 100%"},
		{0, core.ErrorPayload{2, 7<<32 | 1, 2, 9 << 32, 3, text}, "at p/b.go:9, thread (1, 2, 0) of block (7, 0, 9): abc"},
		{1, core.ErrorPayload{2, 0, 0, 0, 81, text, text, text, text, text, text, text, text, text, text}, "at p/b.go:9, index 0: " + strings.Repeat("abcdefgh", 10) + "..."},
		{1, core.ErrorPayload{3}, "at a place that its launcher does not know: run go generate"},
	} {
		err := (&Kernel{Spec: Spec{Name: "K", Indices: c.indices, Sites: sites}}).describe(&c.payload)
		assert.ErrorIs(t, err, driver.ErrPanic)
		assert.EqualError(t, err, "kernel K panicked "+c.want)
	}
}
