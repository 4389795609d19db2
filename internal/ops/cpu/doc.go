// Package cpu is the layout operations in parallel, cache-blocked Go: what package ops runs on the CPU.
//
// It checks nothing. Shapes agree, dst and src share no element unless a function says so, and memory reaches the
// last element. Elements have any size and alignment, and no byte outside the elements of dst is touched. An empty
// dst means no work, and a small one is done on the calling goroutine.
//
// Most operations are a few calls of stridedCopy, which copies between two strided layouts, block by block.
// On amd64 a few inner loops are in assembly; the build tag purego leaves them out.
package cpu
