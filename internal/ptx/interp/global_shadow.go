package interp

import (
	bin "encoding/binary"
	"math/bits"
	"slices"
	"sync"
)

// regionShadow is what a strict launch remembers of its accesses to one region.
// It has pages, and a page has lines, only where the launch has touched the region.
type regionShadow struct {
	pages    pageTable[shadowPage]
	released map[uint64]*knowledge // by release unit; the region's lock guards it
}

const (
	lineBytes    = 128
	linesPerPage = pageBytes / lineBytes
)

type shadowPage struct {
	sync.Mutex
	present uint32 // a bit for each line
	lines   []shadowLine
}

// shadowLine holds the history of lineBytes bytes. As long as every access to them is the same run of
// elements, one to a lane, the history of the first element stands for all. So a coalesced access costs
// about as much as that of one lane. Any other gives each element a history of its own.
type shadowLine struct {
	run          [historyLength]packedStamp
	first, count uint8 // of the run's elements
	sizeLog      uint8 // of an element
	elements     *elementHistories
}

// elementHistories has width stamps for each element of a line that has been touched.
type elementHistories struct {
	present [lineBytes / wordBits]uint64
	width   int
	stamps  []packedStamp
}

// packedStamp is a gridStamp in memory. Two of them, and what holds them, are less than 16 bytes.
type packedStamp [gridStampBits / 8]byte

func (p *packedStamp) get() gridStamp {
	return gridStamp(bin.LittleEndian.Uint32(p[:])) | gridStamp(bin.LittleEndian.Uint32(p[3:]))<<24
}

func (p *packedStamp) set(s gridStamp) {
	bin.LittleEndian.PutUint32(p[:], uint32(s))
	bin.LittleEndian.PutUint32(p[3:], uint32(s>>24))
}

func (h *history) load(from []packedStamp) {
	*h = history{from[0].get()}
	if len(from) > 1 {
		h[1] = from[1].get()
	}
	if len(from) > 2 {
		h[2] = from[2].get()
	}
}

func (h *history) store(to []packedStamp) {
	for i := range to {
		to[i].set(h[i])
	}
}

// line returns the line that holds an offset. whole says that the access covers it, so that its neighbours are likely to follow.
func (p *shadowPage) line(offset uint64, whole bool) *shadowLine {
	bit := uint32(1) << (offset / lineBytes % linesPerPage)
	i := bits.OnesCount32(p.present & (bit - 1))
	if p.present&bit == 0 {
		if whole && len(p.lines) == 1 {
			p.lines = slices.Grow(p.lines, linesPerPage-1)
		}
		p.present, p.lines = p.present|bit, slices.Insert(p.lines, i, shadowLine{})
	}
	return &p.lines[i]
}

// holdsRun reports whether the line is empty or has just that run, which it has afterwards.
func (l *shadowLine) holdsRun(first, count, sizeLog uint8) bool {
	if l.count == 0 {
		l.first, l.count, l.sizeLog = first, count, sizeLog
	}
	return l.elements == nil && l.first == first && l.count == count && l.sizeLog == sizeLog
}

// split gives each element a history of its own, and makes elements no larger than the given size.
func (l *shadowLine) split(sizeLog uint8) {
	if l.elements == nil || sizeLog < l.sizeLog {
		l.rebuild(min(sizeLog, l.sizeLog))
	}
}

func (l *shadowLine) rebuild(sizeLog uint8) {
	old := *l
	l.elements, l.sizeLog = &elementHistories{width: 1}, sizeLog
	parts := 1 << (old.sizeLog - sizeLog)
	var h history
	if old.elements == nil {
		h.load(old.run[:])
		l.elements.width = min(h.len(), l.maxWidth())
		at := l.reserve(int(old.first)*parts, int(old.count)*parts)
		for i := range int(old.count) {
			for part := range parts {
				l.put(at+i*parts+part, &h)
			}
			h.nextLane()
		}
		return
	}
	for i := range lineBytes >> old.sizeLog {
		if e := old.elements; e.has(i) {
			h.load(e.at(e.rank(i)))
			at := l.reserve(i*parts, parts)
			for part := range parts {
				l.put(at+part, &h)
			}
		}
	}
}

// maxWidth keeps the histories of single bytes within 16 bytes each.
func (l *shadowLine) maxWidth() int { return min(2<<l.sizeLog, historyLength) }

func (e *elementHistories) has(i int) bool { return e.present[i/wordBits]>>(i%wordBits)&1 != 0 }

// rank returns the number of elements before the ith that have a history.
func (e *elementHistories) rank(i int) int {
	if i < wordBits {
		return bits.OnesCount64(e.present[0] & lowBits(uint8(i)))
	}
	return bits.OnesCount64(e.present[0]) + bits.OnesCount64(e.present[1]&lowBits(uint8(i-wordBits)))
}

func (e *elementHistories) at(rank int) []packedStamp { return e.stamps[rank*e.width:][:e.width] }

// reserve gives n elements a history, empty if they had none, and returns the rank of the first.
func (l *shadowLine) reserve(first, n int) int {
	e := l.elements
	rank := e.rank(first)
	missing := n - (e.rank(first+n) - rank)
	if missing == 0 {
		return rank
	}
	if need := len(e.stamps) + missing*e.width; need > cap(e.stamps) {
		room, all := max(need, 2*len(e.stamps), 4*e.width), lineBytes>>l.sizeLog
		if room >= all*e.width {
			e.fill(all)
			return first
		}
		e.stamps = append(make([]packedStamp, 0, room), e.stamps...)
	}
	for i := first; i < first+n; i++ {
		gap := 0
		for ; i+gap < first+n && !e.has(i+gap); gap++ {
			e.present[(i+gap)/wordBits] |= 1 << ((i + gap) % wordBits)
		}
		if at, count := (rank+i-first)*e.width, gap*e.width; gap > 0 {
			e.stamps = e.stamps[:len(e.stamps)+count]
			copy(e.stamps[at+count:], e.stamps[at:])
			clear(e.stamps[at:][:count])
		}
		i += gap
	}
	return rank
}

// fill gives all n elements of the line a history, so that none has to be inserted later.
func (e *elementHistories) fill(n int) {
	stamps, rest := make([]packedStamp, n*e.width), e.stamps
	for i := 0; len(rest) > 0; i++ {
		if e.has(i) {
			rest = rest[copy(stamps[i*e.width:][:e.width], rest):]
		}
	}
	e.stamps, e.present = stamps, [...]uint64{lowBits(uint8(n)), lowBits(uint8(max(n-wordBits, 0)))}
}

// put stores the history of the element of the given rank, or as much of it as an element may have.
func (l *shadowLine) put(rank int, h *history) {
	e := l.elements
	if e.width < historyLength && h[e.width] != 0 && e.width < l.maxWidth() {
		e.widen(min(h.len(), l.maxWidth()))
	}
	h.store(e.at(rank))
}

func (e *elementHistories) widen(width int) {
	n := len(e.stamps) / e.width
	wider := make([]packedStamp, n*width, cap(e.stamps)/e.width*width)
	for i := range n {
		for k := range e.width {
			wider[i*width+k] = e.stamps[i*e.width+k]
		}
	}
	e.stamps, e.width = wider, width
}
