// Package byteset holds exact sets of byte offsets.
package byteset

import (
	"math"
	"math/bits"
	"slices"
	"sort"
)

const (
	pageBytes = 4096
	pageWords = pageBytes / 64
)

// page has one bit for each offset.
type page [pageWords]uint64

// run is the pages from first up to but not including end.
type run struct{ first, end uint64 }

// Set is a set of offsets. The zero value is empty. Its size follows the number
// of partly filled pages, so a dense range costs the same whatever its length.
//
// A Set must not be copied once used: Merge it into an empty one. Concurrent
// calls are safe only if none changes the set.
type Set struct {
	full    []run            // sorted, and no two touch
	partial map[uint64]*page // by page number; none is empty, full, or within a run
	spare   *page            // zeroed, left by the last page to fill up
}

// Empty reports whether s has no offsets.
func (s *Set) Empty() bool { return len(s.full) == 0 && len(s.partial) == 0 }

// Add puts the n offsets from off into s.
func (s *Set) Add(off, n uint64) {
	end := off + min(n, math.MaxUint64-off)
	if head := off % pageBytes; head != 0 && off < end {
		n := min(pageBytes-head, end-off)
		s.addWithin(off/pageBytes, head, head+n)
		off += n
	}
	if end-off >= pageBytes {
		whole := run{off / pageBytes, end / pageBytes}
		s.dropPartial(whole)
		s.addRun(whole)
		off = whole.end * pageBytes
	}
	if off < end {
		s.addWithin(off/pageBytes, 0, end-off)
	}
}

// Merge puts every offset of other into s.
func (s *Set) Merge(other *Set) {
	if s == other {
		return
	}
	for _, r := range other.full {
		s.dropPartial(r)
		s.addRun(r)
	}
	for number, theirs := range other.partial {
		if ours := s.writable(number); ours != nil {
			for i, word := range theirs {
				ours[i] |= word
			}
			s.promote(number, ours)
		}
	}
}

// Subtract takes every offset of other out of s.
func (s *Set) Subtract(other *Set) {
	if s == other || s.Empty() {
		*s = Set{}
		return
	}
	if len(s.full) == 0 { // a few bytes, perhaps, against a large set
		for number := range s.partial {
			s.subtractPage(number, other.page(number))
		}
		return
	}
	for _, r := range other.full {
		s.dropPartial(r)
		s.removeRun(r)
	}
	for number, theirs := range other.partial {
		s.subtractPage(number, theirs)
	}
}

func (s *Set) subtractPage(number uint64, theirs *page) {
	ours := s.page(number)
	if ours == nil || theirs == nil {
		return
	}
	if ours == &fullPage {
		s.removeRun(run{number, number + 1})
		ours = s.writable(number)
		*ours = fullPage
	}
	for i, word := range theirs {
		ours[i] &^= word
	}
	if *ours == (page{}) {
		delete(s.partial, number)
	}
}

// FirstCommon returns the lowest offset that is in both sets, if there is one.
func (s *Set) FirstCommon(other *Set) (first uint64, found bool) {
	if s.Empty() || other.Empty() {
		return 0, false
	}
	consider := func(off uint64) {
		if !found || off < first {
			first, found = off, true
		}
	}
	for _, r := range s.full {
		if i := other.runAfter(r.first); i < len(other.full) && other.full[i].first < r.end {
			consider(max(r.first, other.full[i].first) * pageBytes)
			break
		}
	}
	pairs := [][2]*Set{{s, other}, {other, s}}
	if len(s.full) == 0 { // so its partial pages are all that can be common
		pairs = pairs[:1]
	}
	for _, pair := range pairs {
		for number, ours := range pair[0].partial {
			if bit, ok := ours.firstCommon(pair[1].page(number)); ok {
				consider(number*pageBytes + bit)
			}
		}
	}
	return first, found
}

var fullPage = func() (p page) {
	for i := range p {
		p[i] = math.MaxUint64
	}
	return p
}()

func (p *page) firstCommon(other *page) (uint64, bool) {
	for i := 0; other != nil && i < pageWords; i++ {
		if both := p[i] & other[i]; both != 0 {
			return uint64(i*64 + bits.TrailingZeros64(both)), true
		}
	}
	return 0, false
}

// page returns the bits of a page for reading, or nil if it is empty.
func (s *Set) page(number uint64) *page {
	if p := s.partial[number]; p != nil {
		return p
	}
	if i := s.runAfter(number); i < len(s.full) && s.full[i].first <= number {
		return &fullPage
	}
	return nil
}

// writable returns a page to add bits to, or nil if it is already full.
func (s *Set) writable(number uint64) *page {
	switch p := s.page(number); p {
	case nil:
	case &fullPage:
		return nil
	default:
		return p
	}
	if s.partial == nil {
		s.partial = map[uint64]*page{}
	}
	p := s.spare
	if s.spare = nil; p == nil {
		p = new(page)
	}
	s.partial[number] = p
	return p
}

func (s *Set) addWithin(number, from, to uint64) {
	p := s.writable(number)
	if p == nil {
		return
	}
	for from < to {
		n := min(64-from%64, to-from)
		p[from/64] |= math.MaxUint64 >> (64 - n) << (from % 64)
		from += n
	}
	if p[(to-1)/64]&p[0]&p[pageWords-1] == math.MaxUint64 {
		s.promote(number, p)
	}
}

// promote turns a page that has filled up into a run.
func (s *Set) promote(number uint64, p *page) {
	if *p == fullPage {
		delete(s.partial, number)
		s.addRun(run{number, number + 1})
		*p, s.spare = page{}, p
	}
}

func (s *Set) dropPartial(r run) {
	if r.end-r.first < uint64(len(s.partial)) {
		for number := r.first; number < r.end; number++ {
			delete(s.partial, number)
		}
		return
	}
	for number := range s.partial {
		if r.first <= number && number < r.end {
			delete(s.partial, number)
		}
	}
}

// runAfter returns the index of the first run that holds the page or lies after it.
func (s *Set) runAfter(number uint64) int {
	return sort.Search(len(s.full), func(i int) bool { return s.full[i].end > number })
}

func (s *Set) addRun(r run) {
	i := s.runAfter(max(r.first, 1) - 1)
	j := i
	for ; j < len(s.full) && s.full[j].first <= r.end; j++ {
		r = run{min(r.first, s.full[j].first), max(r.end, s.full[j].end)}
	}
	s.full = slices.Replace(s.full, i, j, r)
}

func (s *Set) removeRun(r run) {
	var rest []run
	i := s.runAfter(r.first)
	j := i
	for ; j < len(s.full) && s.full[j].first < r.end; j++ {
		if s.full[j].first < r.first {
			rest = append(rest, run{s.full[j].first, r.first})
		}
		if s.full[j].end > r.end {
			rest = append(rest, run{r.end, s.full[j].end})
		}
	}
	s.full = slices.Replace(s.full, i, j, rest...)
}
