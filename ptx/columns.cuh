// Remapping of short misaligned columns. A block reads several whole columns of src into a tile, in aligned
// vectors, and builds the same columns of dst from there. So the ends of runs and of columns cost no global access.
//
// The map is one of remap.cuh, of which only row is used. Here its offsets lead into the tile.
#pragma once

#include "remap.cuh"
#include "tile.cuh"

// ColumnSide is how a column lies in dst or src: as some evenly spaced runs, the same in every column.
struct ColumnSide {
  u64 step;        // bytes from one tile to the next
  u64 matrixStep;  // and from one matrix
  u32 runs;        // in a column; 0 if there are no gaps, so that a tile is one run
  u32 length;      // bytes in a run, or without gaps in a column

  INLINE u32 runs_in(u32 cols) const { return runs ? cols * runs : 1; }
  INLINE u32 length_in(u32 cols) const { return runs ? length : cols * length; }
};

// ColumnTiles cuts the columns of a batch of matrices into tiles. internal/ops/gpu/columns.go fills it in.
struct ColumnTiles {
  char* dst;
  u64 cols;
  ColumnSide dstSide, srcSide;
  TileLayout tile;
  Divisor height;    // bytes in a column of dst
  Divisor together, tiles;  // blocks take a tile of that many matrices, then the next of those tiles, then the next matrices
  u32 tileCols;
  u32 fewRuns;       // whether a tile has at most fewTileRuns runs of src, of a sector or more
  u32 inPlace;       // whether other blocks write the src of their tiles
  u32 columnPitch;   // bytes from one column to the next in shared memory
  // columns_words steps through the tile by a group of columns, after which dst has the same alignment again.
  u32 startMask;     // a run's words count from its address with these bits cleared
  u32 groupWords;    // aligned words of 4 bytes that hold a group of dst
  Divisor runWords;  // and one of its runs
  Divisor groupCols;
  u64 groupStep;     // bytes from one group to the next in dst
};

template <class Map>
struct ColumnsArgs {
  ColumnTiles tiles;
  Map srcMap;
};

// BlockColumns is the columns that a block moves.
struct BlockColumns {
  char* dst;
  u32 cols;
  u32 origin;  // of the tile in shared memory
};

// EdgeBytes is a thread's share of the vectors that the ends of a few runs cut, in flight beside the tile's whole vectors.
// A warp has the edges of a run, a byte to a lane. With more than four steps, ptxas runs out of predicates and makes the loads wait for each other.
struct EdgeBytes {
  static constexpr u32 warps = remapThreads / warpThreads, steps = fewTileRuns / warps;
  u32 first, x, bytes[steps], wanted = 0;

  INLINE EdgeBytes(const TileLayout& t, const char* src, u32 runs, u32 length) : first(threadIdx.x / warpThreads), x(threadIdx.x % warpThreads), bytes{} {
    if (!runs) return;
    if (x >= 16) x += length - 32;
    const char* p = src + first * t.src.stride + x;
#pragma unroll
    for (u32 i = 0; i < steps; i++, p += warps * t.src.stride) {
      bool cut = first + i * warps < runs && x - misalignment(p) > length - 16;  // the byte's vector starts before the run or ends after it
      bytes[i] = load<u8>(p, cut), wanted |= cut << i;
    }
  }

  INLINE void put(const TileLayout& t, u32 origin) const {
#pragma unroll
    for (u32 i = 0; i < steps; i++)
      if (wanted >> i & 1) tile_store<u8>(origin + (first + i * warps) * t.pitch + x, bytes[i]);
  }
};

// read_columns finds the block's columns and reads them.
INLINE BlockColumns read_columns(const ColumnTiles& a, const char* src) {
  const TileLayout& t = a.tile;
  u32 block = blockIdx.x, matrix = a.together.divmod(block), tile = a.tiles.divmod(block);
  matrix += block * u32(a.together.value);
  src += tile * a.srcSide.step + matrix * a.srcSide.matrixStep;
  BlockColumns c = {a.dst + tile * a.dstSide.step + matrix * a.dstSide.matrixStep, u32(min(a.cols - u64(tile) * a.tileCols, u64(a.tileCols))), origin(src)};

  prefetch_ends(t, c.dst, a.dstSide.runs_in(c.cols), {0, int(a.dstSide.length)});
  int length = a.srcSide.length_in(c.cols);
  Extent readable = {0, length};
  if (!a.srcSide.runs && !a.inPlace && length >= 16 && tile && tile + 2 < u32(a.tiles.value)) readable = {-16, length + 16};  // tiles like it are on both sides
  u32 runs = a.srcSide.runs_in(c.cols);
  auto address = [&](u32 r) { return c.origin + r * t.pitch; };
  EdgeBytes edges(t, src, a.fewRuns ? runs : 0, length);
  read_vectors<Unswizzled>(t, src, runs, length, readable, address);
  if (a.fewRuns) edges.put(t, c.origin);
  else read_edges<Unswizzled>(t, src, runs, length, readable, address);
  __syncthreads();
  return c;
}

// columns_runs builds each vector of dst from the runs that it spans.
template <class Map>
INLINE void columns_runs(const ColumnsArgs<Map>& args) {
  const ColumnTiles& a = args.tiles;
  BlockColumns c = read_columns(a, args.srcMap.base);
  u32 height = a.height.value;
  auto vectorAt = [&](u32 r, int at) {
    u32 j = r * a.dstSide.length + at, x = a.height.divmod(j), column = c.origin + j * a.columnPitch, done = 0;
    // next loads the run at byte done of the vector so that it falls in its place, and moves on to the following run.
    auto next = [&] {
      Run<u32> run = args.srcMap.row(x, true);
      u32 from = column + u32(run.offset) - done, n = min(run.left, height - x);
      done += n, x += n;
      if (x == height) x = 0, column += a.columnPitch;
      return run.zero ? zeros() : realign(tile_load<Vector>(from & ~15), tile_load<Vector>((from & ~15) + 16), from);
    };
    Vector v = next();
#pragma unroll 1
    while (done < 16) {
      u32 cut = done;
      v = splice(v, next(), cut);
    }
    return v;
  };
  auto byteAt = [&](u32 r, int at) {
    u32 j = r * a.dstSide.length + at;
    Run<u32> run = args.srcMap.row(a.height.divmod(j), true);
    return run.zero ? 0 : tile_load<u8>(c.origin + j * a.columnPitch + u32(run.offset));
  };
  write_runs<u8>(a.tile, c.dst, a.dstSide.runs_in(c.cols), {0, int(a.dstSide.length_in(c.cols))}, vectorAt, byteAt);
  args.srcMap.finish();
}

// columns_words is for runs too short for that. A thread writes the same 4 bytes of every group of columns,
// so it looks up their parts, of one Word each, only once:
//
//   tile   |a b c|d e f|g h i|j k l|m n o|p q r|s t u|v w x|     8 columns of 3 bytes, here rotated by one
//   dst    |b c a e|f d h i|g k l j|n o m q|r p t u|s w x v|
//             t0      t1      t2      t0      t1      t2
//          '------ group 0 --------'------ group 1 --------'
template <class Word, class Map>
INLINE void columns_words(const ColumnsArgs<Map>& args) {
  constexpr u32 size = sizeof(Word), parts = 4 / size;
  const ColumnTiles& a = args.tiles;
  BlockColumns c = read_columns(a, args.srcMap.base);
  u32 groups = c.cols, restCols = a.groupCols.divmod(groups);
  u32 length = a.dstSide.length_in(a.groupCols.value), step = u32(a.groupCols.value) * a.columnPitch;
  // A warp stays together, so that the parts of a sector are written at one time.
#pragma unroll 1
  for (u32 n = threadIdx.x; (n & ~(warpThreads - 1u)) < a.groupWords; n += remapThreads) {
    u32 r = n, w = a.runWords.divmod(r);
    char* p = c.dst + r * a.tile.dst.stride;
    int first = 4 * w - misalignment(p, a.startMask);
    p += first;
    // keep has the bits that are not zeros. own has a bit for each byte that is in dst, and ownInRest the same for the last, partial group.
    u32 from[parts], keep = 0, own = 0, ownInRest = 0;
    bool atGap = a.tile.prefetchLate && (first <= 0 || first + 4 >= int(length));
#pragma unroll
    for (u32 k = 0; k < parts; k++) {
      u32 x = first + k * size, j = r * length + x, bytes = bytes_between(k * size, k * size + size);
      bool inside = x < length && n < a.groupWords;
      Run<u32> run = args.srcMap.row(a.height.divmod(j), inside);
      bool used = inside && !run.zero;
      from[k] = c.origin + (used ? j * a.columnPitch + u32(run.offset) : 0);
      keep |= used ? u32(Word(~0u)) << 8 * size * k : 0;
      own |= inside ? bytes : 0, ownInRest |= inside && j < restCols ? bytes : 0;
    }
    u32 ownByte = __ffs(own) - 1;
    auto gather = [&](u32 group) {
      prefetch(p + ownByte, atGap && own && (group < groups || ownInRest >> ownByte & 1));
      auto part = [&](int k) { return tile_load<Word>(from[k] + group * step); };
      if constexpr (size == 1) return keep & __byte_perm(__byte_perm(part(0), part(1), 0x40), __byte_perm(part(2), part(3), 0x40), 0x5410);
      else if constexpr (size == 2) return keep & __byte_perm(part(0), part(1), 0x5410);
      else return keep & part(0);
    };
    if (size == 4 || __all_sync(~0u, own == 15 || own == 0)) {
#pragma unroll 4
      for (u32 group = 0; group < groups; group++, p += a.groupStep) store<u32>(p, gather(group), own);
    } else {
      // Runs have three bytes or more, so the part of a word is at its start or its end: a half, a byte, or one of each.
      u32 half = own & 1 ? 0 : 2, byte = own == 1 ? 0 : own == 14 ? 1 : own == 7 ? 2 : 3;
      bool hasHalf = own != 15 && (own >> half & 3) == 3, hasByte = size == 1 && __popc(own) % 2;
#pragma unroll 2
      for (u32 group = 0; group < groups; group++, p += a.groupStep) {
        u32 word = gather(group);
        store<u32>(p, word, own == 15), store<u16>(p + half, word >> 8 * half, hasHalf), store<u8>(p + byte, word >> 8 * byte, hasByte);
      }
    }
    if (ownInRest) {
      u32 word = gather(groups);
#pragma unroll
      for (u32 x = 0; x < 4; x += size) store<Word>(p + x, word >> 8 * x, ownInRest >> x & 1);
    }
  }
  args.srcMap.finish();
}

#define COLUMNS_RUNS(name, Map) REMAP_KERNEL(name##_columns_runs, ColumnsArgs<Map>, 4, columns_runs)
#define COLUMNS_WORDS(name, Map, Word, size) REMAP_KERNEL(name##_columns_##size, ColumnsArgs<Map>, 4, columns_words<Word>)
#define COLUMNS(name, Map) COLUMNS_RUNS(name, Map) COLUMNS_WORDS(name, Map, u8, 1)
