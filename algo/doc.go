// Package algo has reductions, scans, sorts and selections of device memory, for Go's numbers and for any
// pointer-free type with an operator of your own. Its kernels are written in Go.
//
// These rules hold for every function.
//
//   - A matrix is taken column by column, and a vector or a slice is one column. Views may be chunks, have any stride,
//     and be of any length.
//   - A call only enqueues work, so it can be recorded in a graph. Scratch memory comes from the device's pool.
//   - An output must not overlap an input, unless the function says that they may be the same.
//   - A call that is refused has written nothing. A panic in an operator is reported as that of any kernel in Go.
//   - Integers wrap. Floats order as [cmp.Compare] has them, but [Min] and [Max] treat NaN as Go's min and max do.
//   - On the CPU the work is done by Go on all cores.
//
// The package needs a 64-bit host.
package algo
