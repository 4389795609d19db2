// How a tile in shared memory holds elements of each kind of size, and how a
// vector of them is gathered from it:
//
//   // Stores a vector at a multiple of 16.
//   static void put(u32 at, Vector v);
//   // Bytes [lo, hi) of the vector at byte x of a run whose e-th element is at where(e).
//   static Vector gather(SmallDivisor size, Where where, int x, int lo, int hi);
#pragma once

#include "vector.cuh"

// Places in the tile are 32-bit shared addresses, accessed in PTX: with
// pointers, the tile's base is worked out again at every access.
INLINE u32 tile_start() {
  extern __shared__ __align__(128) char tile[];
  return __cvta_generic_to_shared(tile);
}

template <class Word>
INLINE auto tile_load(u32 at) {
  if constexpr (sizeof(Word) == 16) {
    Vector v;
    asm volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "r"(at));
    return v;
  } else {
    u32 w;
    asm volatile("ld.shared.u%2 %0, [%1];" : "=r"(w) : "r"(at), "n"(8 * sizeof(Word)));
    return w;
  }
}

INLINE void tile_store(u32 at, u32 w) { asm volatile("st.shared.u32 [%0], %1;" ::"r"(at), "r"(w)); }

INLINE void tile_store(u32 at, Vector v) {
  asm volatile("st.shared.v4.u32 [%0], {%1, %2, %3, %4};" ::"r"(at), "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w));
}

// Plain keeps bytes where their address says.
struct Plain {
  static INLINE u32 place(u32 at) { return at; }
  static INLINE void put(u32 at, Vector v) { tile_store(at, v); }
};

// Swizzled shuffles the words of each 128 bytes by the number of those 128.
// Neighbouring lanes gather from a multiple of 16 bytes apart, which without
// it puts a warp on 8 of the 32 banks at best.
struct Swizzled {
  static INLINE u32 place(u32 at) { return at ^ (at >> 5 & 124); }
  static INLINE void put(u32 at, Vector v) {
#pragma unroll
    for (int i = 0; i < 4; i++) tile_store(place(at) ^ 4 * i, word(v, i));
  }
};

// Words gathers elements of one aligned Word, or of several.
template <class Word, class Layout, bool Several>
struct Words : Layout {
  template <class Where>
  static INLINE Vector gather(SmallDivisor size, Where where, int x, int lo, int hi) {
    constexpr int width = sizeof(Word);
    u32 bytes = bytes_between(lo, hi);
    return pack<Word>([&](int i) {
      u32 at = x + i * width, e = Several ? size.quotient(at) : (x >> width / 2) + i;
      u32 from = Layout::place(Several ? where(e) + at - e * size.value : where(e));
      return bytes >> i * width & 1 ? tile_load<Word>(from) : Word{};
    });
  }
};

// Bytes gathers elements of any size and alignment: a whole vector is read
// for each, placed so that the element falls where it belongs. That reads up
// to 15 bytes before the tile and 19 after it.
struct Bytes : Plain {
  static INLINE Vector window(u32 at) {
    auto w = [at](int i) { return tile_load<u32>((at & ~3) + 4 * i); };
    return funnel(w(0), w(1), w(2), w(3), w(4), at);
  }

  template <class Where>
  static INLINE Vector gather(SmallDivisor size, Where where, int x, int lo, int hi) {
    u32 e = size.quotient(x + lo);
    int at = e * size.value - x;
    Vector v = window(where(e) - at);
#pragma unroll 1
    while ((at += size.value) < hi) v = splice(v, window(where(++e) - at), at);
    return v;
  }
};

using Element1 = Words<u8, Swizzled, false>;
using Element2 = Words<u16, Swizzled, false>;
using Element4 = Words<u32, Swizzled, false>;
using Element4n = Words<u32, Swizzled, true>;
using Element16n = Words<Vector, Plain, true>;

#ifndef MINB
#define MINB 2
#endif
#define TILE_KERNEL(name, Args, body) \
  extern "C" __global__ void __launch_bounds__(512, MINB) name(Args args) { body(args); }

// TILED makes a kernel of body<Element>(Args) for each kind of element;
// ops/tile.go chooses among them.
#define TILED(name, Args, body)                    \
  TILE_KERNEL(name##_1, Args, body<Element1>)      \
  TILE_KERNEL(name##_2, Args, body<Element2>)      \
  TILE_KERNEL(name##_4, Args, body<Element4>)      \
  TILE_KERNEL(name##_4n, Args, body<Element4n>)    \
  TILE_KERNEL(name##_16n, Args, body<Element16n>)  \
  TILE_KERNEL(name##_any, Args, body<Bytes>)
