package interp

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// plantedBugs holds the fault of each kernel of bugs.cu, in a launch of 4 blocks of
// 64 threads with a buffer of 200 words and 100 bytes of dynamic shared memory.
var plantedBugs = []struct {
	kernel        string
	n             uint64
	kind          FaultKind
	block, thread int
	op            string // on the PTX line
	offset        int64  // of the address, from the buffer if global is set
	global        bool
	detail        string
}{
	{"write_past_end", 200, IllegalAddress, 3, 8, "st.", 800, true, "write of 4 bytes at 0x"},
	{"read_before_start", 1, IllegalAddress, 0, 0, "ld.", -4, true, "it is in no allocation"},
	{"misaligned", 37, Misaligned, 0, 37, "st.", 300, true, "is not aligned to 8 bytes"},
	{"after_free", 0, IllegalAddress, 0, 0, "st.", 0, true, "it was freed"},
	{"constant_past_end", 20, IllegalAddress, 1, 16, "ld.", anywhere, false, "read of 4 bytes"},
	{"shared_past_end", 1, IllegalAddress, 0, 63, "st.", 256, false, "offset 256 is outside the 256 bytes of first"},
	{"dynamic_past_end", 0, IllegalAddress, 0, 25, "st.", 100, false, "the 100 bytes of dynamic shared memory"},
	{"local_past_end", 100, IllegalAddress, 0, 7, "st.", anywhere, false, "of the thread's local memory"},
	{"read_after_write", 1, Race, 0, 32, "ld.", 0, false, "after the write by thread (0,0,0) at PTX line"},
	{"write_after_read", 1, Race, 0, 40, "st.", 160, false, "after the read by thread (23,0,0)"},
	{"write_after_write", 1, Race, 0, 35, "st.", 0, false, "after the write by thread (3,0,0)"},
	{"race_in_warp", 1, Race, 0, 15, "ld.", 64, false, "after the write by thread (16,0,0)"},
	{"atomic_then_read", 1, Race, 0, 5, "ld.", 0, false, "after the write by thread"},
	{"copy_not_waited_for", 1, Race, 0, 0, "ld.", 0, false, "has not been waited for"},
	{"divergent_barrier", 40, Deadlock, 0, 40, "bar", 0, false, "only part of the warp reaches this barrier; thread (32,0,0) waits at bar"},
	{"crossed_barriers", 0, Deadlock, 0, 0, "bar.sync 1", 0, false, "barrier 1 can never complete: thread (32,0,0) waits at bar.sync"},
	{"barrier_too_large", 0, Deadlock, 0, 0, "bar.sync 1", 0, false, "it is for 96 threads, 64 have arrived"},
	{"not_in_mask", 0, BadMask, 0, 16, "shfl", 0, false, "is not in its mask 0x0000ffff"},
	{"mask_too_wide", 8, BadMask, 0, 8, "vote", 0, false, "lanes 0x000000ff never run it"},
	{"shuffle_from_exited", 120, BadMask, 1, 40, "shfl", 0, false, "the undefined result is stored"},
	{"failed_assert", 130, Assert, 2, 2, "call", 0, false, "tid() != n; the thread last printed: index is 130"},
	{"trapped", 70, Trap, 1, 6, "trap", 0, false, "trap"},
	{"endless", 129, StepLimit, 2, 1, "", 0, false, "has run 60000 instructions"},
	{"bottomless", 0, StackOverflow, 0, 0, "call", 0, false, "the limits are 1024 and 32768"},
	{"wild_call", 0, IllegalAddress, 0, 0, "call", 0, true, "not a device function"},
}

const anywhere = -1

func TestPlantedBugs(t *testing.T) {
	for _, file := range []string{"bugs.ptx", "bugs_debug.ptx"} {
		t.Run(file, func(t *testing.T) { checkPlantedBugs(t, readFile(t, file)) })
	}
}

func checkPlantedBugs(t *testing.T, ptx string) {
	var d device
	p, ptxLines, sourceLines := d.load(t, ptx), strings.Split(ptx, "\n"), strings.Split(readFile(t, "bugs.cu"), "\n")
	for _, bug := range plantedBugs {
		t.Run(bug.kernel, func(t *testing.T) {
			buffer := d.words(200, nil)
			if bug.kernel == "after_free" {
				d.freed = buffer.Base
			}
			k, l := d.prepare(t, p, bug.kernel, 4, 64, buffer.Base, bug.n)
			l.SharedBytes, l.StepLimit = 100, 60000
			_, err := k.Run(l)
			f := faultOf(t, err)

			require.Equal(t, bug.kind, f.Kind, f)
			assert.Equal(t, bug.kernel, f.Kernel)
			assert.Equal(t, [2][3]int{{bug.block}, {bug.thread}}, [2][3]int{f.Block, f.Thread}, f)
			if bug.offset != anywhere {
				assert.Equal(t, uint64(bug.offset)+buffer.Base*boolBit(bug.global), f.Addr, f)
			}
			assert.Contains(t, ptxLines[f.Line-1], bug.op)
			line := 1 + slices.IndexFunc(sourceLines, func(s string) bool { return strings.HasSuffix(s, "// BUG "+bug.kernel) })
			assert.Equal(t, fmt.Sprintf("bugs.cu:%d", line), f.Source)
			assert.ErrorContains(t, err, bug.detail)
			assert.ErrorContains(t, err, fmt.Sprintf("%v in kernel %s, block (%d,0,0), thread (%d,0,0), at PTX line %d (bugs.cu:%d): ",
				bug.kind, bug.kernel, bug.block, bug.thread, f.Line, line))
			assert.Equal(t, bug.kernel == "after_free", f.Err == errFreed) //nolint:errorlint // the very value
		})
	}
}
