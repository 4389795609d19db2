// Package reduce has the kernels, the launch planning and the Go for the CPU of Reduce, ReduceRows, ArgMax and ArgMin.
//
// Each call is one launch, of one of three kernels:
//
//	columns  some threads, a block or many blocks to a column, which they load straight into registers
//	tile     a block copies many short columns, or a band of short rows, to shared memory; a thread folds each
//	rows     a block takes a band of rows, and goes along it tile by tile
//
// Where several blocks share a result, the last to end combines theirs. The grouping depends only on the shape,
// the alignment and the device, never on the order in which blocks run, and no block waits for another.
package reduce

//go:generate go run ../../../cmd/goptx -preload
