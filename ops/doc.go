// Package ops moves the elements of matrices and arrays into other layouts, on any device.
//
// These rules hold for every operation:
//
//   - The stream comes first, then the destination. The work is enqueued, and can be recorded in a graph.
//   - Elements have any size and are moved bit for bit. Views have any offset and stride.
//   - Nothing outside dst is written, and nothing outside src is read.
//   - dst and src may not share an element unless the operation says so. The test is exact:
//     two row chunks of one matrix do not overlap.
//   - A refused call has written nothing. An empty dst means no work.
//
// A GPU loads each kernel when it is first needed, or at [Preload]; after that a call allocates nothing,
// unless it says that it takes scratch memory.
// The CPU runs parallel Go code. docs/operations.md shows each operation in a picture.
package ops
