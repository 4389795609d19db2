package dl_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/testing/dltest"
)

// Each function appends a digit to a number, and fails if the digit is in a set of bits.
const batchSource = probe + `
typedef unsigned long long word;
static word made, failing;
word restart(word bits) { word before = made; made = 0, failing = bits; return before; }
word digit(word d) { made = 10*made + d; return (failing >> d & 1 ? d : 0) | 1ull << 40; }
int eighth(word a, word b, word c, word d, word e, word f, word g, word h) {
	return digit(a + b + c + d + e + f == 21 && g == 7 && !((word)__builtin_frame_address(0) & 15) ? h : 9);
}`

func TestBatchUndoesWhatHasSucceeded(t *testing.T) {
	lib := newLibrary("", dltest.Build(t, "batch.so", batchSource))
	require.NoError(t, lib.Load())
	restart, digit, eighth := &dl.Proc{Lib: lib, Name: "restart"}, &dl.Proc{Lib: lib, Name: "digit"}, &dl.Proc{Lib: lib, Name: "eighth"}
	b := new(dl.Batch)
	run := func(failing uintptr, fourth *dl.Proc) string {
		_, _ = restart.Call3(failing, 0, 0)
		b.Reset()
		outer, inner := b.Add(digit, 1, 0, 0, 0, 0, 0, 0, 0), b.Add(digit, 2, 0, 0, 0, 0, 0, 0, 0)
		b.Add(eighth, 1, 2, 3, 4, 5, 6, 7, 3)
		b.Add(fourth, 4, 0, 0, 0, 0, 0, 0, 0)
		b.AddUndo(inner, digit, 5)
		b.AddUndo(outer, digit, 6)
		b.Run()
		made, _ := restart.Call3(0, 0, 0)
		p, status, err := b.Failure()
		switch {
		case p == nil:
			return fmt.Sprint(made)
		case err != nil:
			assert.ErrorIs(t, err, dl.ErrMissingSymbol)
			return fmt.Sprint(made, " ", p.Name)
		}
		return fmt.Sprint(made, " ", p.Name, " ", status)
	}
	for failing, want := range map[uintptr]string{
		0: "123456", 1 << 1: "1 digit 1", 1 << 2: "126 digit 2", 1 << 3: "12356 eighth 3", 1<<3 | 1<<5: "12356 eighth 3", 1 << 5: "123456 digit 5",
	} {
		assert.Equal(t, want, run(failing, digit))
	}
	absent := &dl.Proc{Lib: lib, Name: "absent"}
	assert.Equal(t, []string{"0 absent", "0 absent", "123456"}, []string{run(0, absent), run(0, absent), run(0, digit)})
}
