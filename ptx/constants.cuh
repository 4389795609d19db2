// The numbers that kernels and launch planning must agree on.
// go generate copies each of them, with its comment, to internal/ops/gpu/args_gen.go.
#pragma once

constexpr int warpThreads = 32;      // threads in a warp
constexpr int vectorBytes = 16;      // the widest load or store of one thread
constexpr int sectorBytes = 32;      // the unit in which global memory is read and written
constexpr int lineBytes = 128;       // a cache line; a warp's access is fastest within one
constexpr int bankCycleBytes = 128;  // shared memory this far apart is in the same bank

constexpr int maxAxes = 8;         // axes of an array
constexpr int maxFillBytes = 256;  // the largest value that fits the arguments of Fill

// The remap kernels. A thread has enough words in flight to hide the latency of
// memory, and few enough for its registers.
constexpr int remapThreads = 256;  // threads in a block of a remap kernel
constexpr int wordSteps1 = 16;     // words of 1 byte that a thread moves
constexpr int wordSteps2 = 16;     // words of 2 bytes that a thread moves
constexpr int wordSteps4 = 12;     // words of 4 bytes that a thread moves
constexpr int wordSteps8 = 4;      // words of 8 bytes that a thread moves
constexpr int wordSteps16 = 4;     // words of 16 bytes that a thread moves
constexpr int wordsPerSwap = 2;    // words that a thread of bitreverse_swap moves in one column
constexpr int longSteps = 4;       // vectors that a thread of remap_long moves
constexpr int packedSteps = 2;     // vectors that a thread of remap_packed moves

// The tiled kernels.
constexpr int maxTileThreads = 512;  // the most threads in a block of a tiled kernel
constexpr int tileLoads = 8;         // vectors that a thread has in flight while it reads a tile
constexpr int tileFrontMargin = 16;  // bytes of shared memory before a tile, for loads that start before it
constexpr int tileMargin = 64;       // bytes round a tile in all: that margin, the misalignment, and loads past the end
constexpr int fewTileRuns = 32;      // runs of src whose edges a block of columns.cuh reads beside their vectors
constexpr int maxInnerAxes = 4;      // axes within a column of permute_columns
constexpr int skewedLanes = 16;      // lanes of transpose_skewed across a tile and its halo, a vector to each

// The selection by buckets.
constexpr int maxBuckets = 128;  // ranges of rows into which the indices are sorted
constexpr int bucketLoads = 16;  // indices that a thread sorts

// TransposeInPlace.
constexpr int maxSquareThreads = 1024;  // the most threads in a block of inplace_square
constexpr int squareSteps = 16;         // the most columns of a tile that a thread of inplace_square moves
constexpr int fewSquareSteps = 8;       // the same for inplace_square_few
constexpr int copiesPerLaunch = 72;     // matrices that fit the arguments of inplace_copy
constexpr int copyWarps = 8;            // warps in a block of inplace_copy
constexpr int copyLoads = 4;            // vectors that a thread of inplace_copy moves
constexpr int copyChunkBytes = copyLoads * warpThreads * vectorBytes;  // bytes that a warp of inplace_copy moves
