package interp

import "math/bits"

// gridStamp records an access to global memory. From the top, it holds its class, its time within
// its block, the instruction's id, the block and the thread. It is never 0, since time starts at 1.
type gridStamp uint64

const (
	gridStampBits = 56
	classShift    = gridStampBits - 4
	minTimeBits   = 8
)

// stampLayout shares out the bits of a gridStamp for one launch.
type stampLayout struct {
	blockShift, idShift, timeShift uint8
	maxTime                        uint32 // later accesses get this time too, which can only hide a race
	blocks                         int64  // those that have a number; later ones go unchecked
}

func newStampLayout(l *launch) stampLayout {
	threadBits, idBits := bits.Len(uint(max(l.threads, warpSize)-1)), bits.Len(uint(len(l.kernel.accessors)))
	blockBits := min(bits.Len64(uint64(l.blocks)), classShift-minTimeBits-idBits-threadBits)
	timeShift := threadBits + blockBits + idBits
	return stampLayout{
		blockShift: uint8(threadBits), idShift: uint8(threadBits + blockBits), timeShift: uint8(timeShift),
		maxTime: uint32(lowBits(uint8(classShift - timeShift))), blocks: 1 << blockBits,
	}
}

func (s gridStamp) class() accessClass { return accessClass(s>>classShift) % classCount }

func (s gridStamp) field(from, to uint8) uint64 { return uint64(s) & lowBits(to) >> from }

func (l *stampLayout) thread(s gridStamp) int { return int(s.field(0, l.blockShift)) }

func (l *stampLayout) block(s gridStamp) int64 { return int64(s.field(l.blockShift, l.idShift)) }

func (l *stampLayout) id(s gridStamp) int { return int(s.field(l.idShift, l.timeShift)) }

func (l *stampLayout) time(s gridStamp) uint32 { return uint32(s.field(l.timeShift, classShift)) }

// accessClass is what the memory model needs to know of an access to global memory.
type accessClass uint8

const (
	classWrites accessClass = 1 << iota
	classStrong
	classNarrow // strong only within its block
	classData   // volatile, but not used as a flag
	classCount

	classPlainWrite = classWrites
	classCached     = classNarrow // a read through the read-only cache, which is not strong
)

// exclusive reports whether a later access that races with an earlier one races with this one too, so that it can stand for them.
func (c accessClass) exclusive() bool { return c == classPlainWrite || c == classCached }

// passesData reports whether two volatile accesses hand data from one thread to another.
func (c accessClass) passesData(other accessClass) bool {
	return c&other&classData != 0 && (c^other)&classWrites != 0
}

// conflicting has, for each class, a bit for each class that it can race with.
var conflicting = func() (all [classCount]uint16) {
	for a := range classCount {
		for b := range classCount {
			if (a|b)&classWrites != 0 && (a&b&classStrong == 0 || (a|b)&classNarrow != 0 || a.passesData(b)) {
				all[a] |= 1 << b
			}
		}
	}
	return all
}()

const historyLength = 3

// history is the accesses to an element that a later one is compared with, followed by zeros: the last
// exclusive one if there is one, and then two of those after it, of which the second is the latest.
type history [historyLength]gridStamp

func (h *history) len() int { return int(boolBit(h[0] != 0) + boolBit(h[1] != 0) + boolBit(h[2] != 0)) }

// nextLane turns the history of an element of a run into that of the next.
func (h *history) nextLane() {
	for i, s := range h {
		h[i] += gridStamp(boolBit(s != 0))
	}
}
