package devmem

import "github.com/purecuda/purecuda/internal/base/errs"

// The kinds of error, for use with errors.Is, besides those of package driver.
var (
	// ErrRange means that an index, a length or a shape does not fit the memory, or that a size overflows.
	ErrRange = errs.Range
	// ErrFreed means that memory was used after Free, or a slice of a Mirror after it ended.
	ErrFreed = errs.Freed
	// ErrReadOnly means that read-only memory would have been written.
	ErrReadOnly = errs.ReadOnly
	// ErrElemType means that an element type holds a Go pointer, or is not the type that the memory has.
	ErrElemType = errs.ElemType
	// ErrOverlap means that the two sides of a copy share memory.
	ErrOverlap = errs.Overlap
)
