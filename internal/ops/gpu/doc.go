// Package gpu plans the launches of package ops: it picks a kernel of package ptx, lays out its threads and fills in
// its arguments. It checks nothing: shapes agree, dst is not empty, and dst and src overlap only where that is allowed.
//
// Each operation has a file with its name. The rest serves the main families of kernels, which
// docs/architecture.md shows in pictures:
//
//	remap.go             chooses among the remap kernels, whose threads each write a few words of dst
//	dst_layout.go        lays their threads over dst
//	spans.go             lays threads over columns that repeat, for Fill and Broadcast
//	columns.go           cuts short misaligned columns into tiles, for the remap kernels that have one
//	strided_copy.go      reduces Transpose, Split, Join and Permute to one form, and chooses the family for it
//	select_scratch.go    chooses between the two ways to select many rows through scratch memory
//	transpose_tiling.go  cuts a transpose into tiles
//	transpose_runs.go    says which runs a tile has in dst and src
//	transpose_launch.go  chooses among the tiled kernels, and orders their blocks
//	tile_layout.go       lays the threads of a block over a tile, and the tile over shared memory
//	tuning.go            the sizes at which one choice gives way to another
//	args_gen.go          the structs and constants that the kernels declare
//
// Sizes and strides are in bytes unless they say otherwise. These terms are used throughout, here and in the kernels:
//
//	word            1, 2, 4, 8 or 16 aligned bytes, which one instruction moves; its size is its width
//	vector          a word of 16 bytes
//	run             bytes that are contiguous: in both dst and src for a remap kernel, on one side for a tile
//	band            a range of rows that is written in all columns before the next range is
//	alignment mask  the bitwise or of some addresses and strides; its lowest set bit is the alignment of all their sums
package gpu

//go:generate go run ../../cmd/argsgen ../../../tools/nvcc.sh ../../../ptx args_gen.go
