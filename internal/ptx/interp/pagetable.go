package interp

import "sync/atomic"

const (
	pageBytes     = 4096
	pagesPerGroup = 64
)

// pageTable holds a T for those pages of an allocation that need one. It is safe for concurrent use.
type pageTable[T any] []atomic.Pointer[[pagesPerGroup]atomic.Pointer[T]]

func newPageTable[T any](size int) pageTable[T] {
	return make(pageTable[T], size/(pageBytes*pagesPerGroup)+1)
}

// find returns the T of the page that holds an offset, or nil.
func (t pageTable[T]) find(offset uint64) *T {
	if group := t[offset/(pageBytes*pagesPerGroup)].Load(); group != nil {
		return group[offset/pageBytes%pagesPerGroup].Load()
	}
	return nil
}

// get is find, but gives the page a zero T if it has none.
func (t pageTable[T]) get(offset uint64) *T {
	return orNew(&orNew(&t[offset/(pageBytes*pagesPerGroup)])[offset/pageBytes%pagesPerGroup])
}

func orNew[T any](p *atomic.Pointer[T]) *T {
	if p.Load() == nil {
		p.CompareAndSwap(nil, new(T))
	}
	return p.Load()
}
