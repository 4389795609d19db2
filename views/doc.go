// Package views lays shapes over device memory: [Vector], [Matrix], [Array], [Planar] and [Tagged].
//
// A view is a small value that owns nothing. Making or slicing one copies no data and allocates nothing.
// It keeps its memory from being collected, and fails once that is freed.
//
// # Rules
//
// These come on top of those in packages driver and devmem, whose errors this package returns.
//
// Matrices are column-major. A row-major H×W image is the W×H matrix. An Array states its order.
//
// Range is half-open, as in Go. Chunk takes an offset and a length. Both give a view like any other,
// which keeps its parent's stride, so every operation takes them. Out of range, they give a view that
// carries the error, which Err and the first use return.
//
// Strided memory, on either side, need only reach the last element: (cols-1)*stride + rows.
// A copy changes the view's elements and nothing between them.
//
// As a kernel's argument, a view goes as the descriptor of the same name in the device header, purecuda.cuh.
package views
