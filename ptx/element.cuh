// How a tile in shared memory holds elements, and how a vector of them is gathered
// from it. There is a class for each kind of element size. It derives from a
// layout, Swizzled or Unswizzled, and has:
//
//   using Word = ...;  // what elements and their addresses are multiples of
//   // The vector at byte x of a run whose e-th element is at where(e).
//   static Vector gather(SmallDivisor size, Where where, u32 x);
#pragma once

#include "vector.cuh"

// Positions in the tile are 32-bit shared addresses, accessed in PTX: with
// pointers, the tile's start is worked out again at every access.
INLINE u32 tile_start() {
  extern __shared__ __align__(128) char tile[];
  return __cvta_generic_to_shared(tile);
}

template <class Word>
INLINE Register<Word> tile_load(u32 at) {
  Register<Word> w;
  if constexpr (sizeof(Word) == 16)
    asm volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(w.x), "=r"(w.y), "=r"(w.z), "=r"(w.w) : "r"(at));
  else
    asm volatile("ld.shared.u%2 %0, [%1];" : "=r"(w) : "r"(at), "n"(8 * sizeof(Word)));
  return w;
}

template <class Word>
INLINE void tile_store(u32 at, u32 w) {
  asm volatile("st.shared.u%2 [%0], %1;" ::"r"(at), "r"(w), "n"(8 * sizeof(Word)));
}

// Unswizzled is the layout that keeps bytes where their address says.
struct Unswizzled {
  static INLINE u32 address(u32 at) { return at; }

  static INLINE void put(u32 at, Vector v) {
    asm volatile("st.shared.v4.u32 [%0], {%1, %2, %3, %4};" ::"r"(at), "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w));
  }
};

// Swizzled XORs the bank of each word with the number of its row of 128 bytes.
// Neighbouring lanes gather from a multiple of 16 bytes apart, which would
// otherwise put a warp on 8 of the 32 banks at best.
struct Swizzled {
  static INLINE u32 address(u32 at) { return at ^ (at >> 5 & 124); }

  static INLINE void put(u32 at, Vector v) {
#pragma unroll
    for (int i = 0; i < 4; i++) tile_store<u32>(address(at) ^ 4 * i, word(v, i));
  }
};

// word_at returns the four bytes at any place in a tile.
template <class Layout>
INLINE u32 word_at(u32 at) {
  u32 first = at & ~3;
  return __funnelshift_r(tile_load<u32>(Layout::address(first)), tile_load<u32>(Layout::address(first + 4)), 8 * at);
}

// pack_triples returns the 16 bytes from byte offset, up to 2, of six elements that are the low 3 bytes of at(0), at(1), ...
template <class At>
INLINE Vector pack_triples(At at, u32 offset) {
  u32 a = at(0), b = at(1), c = at(2), d = at(3), e = at(4), f = at(5);
  return funnel(__byte_perm(a, b, 0x4210), __byte_perm(b, c, 0x5421), __byte_perm(c, d, 0x6542), __byte_perm(e, f, 0x4210), f >> 8, offset);
}

// gather_word returns the word at byte x of a run.
template <class Element, class Where>
INLINE auto gather_word(SmallDivisor size, Where where, u32 x) {
  u32 e = size.quotient(x);
  return tile_load<typename Element::Word>(Element::address(where(e) + x - e * size.value));
}

// OneWord is for elements that are one aligned word.
template <class W, class Layout = Swizzled>
struct OneWord : Layout {
  using Word = W;

  template <class Where>
  static INLINE Vector gather(SmallDivisor, Where where, u32 x) {
    return pack<Word>([&](int i) { return tile_load<Word>(Layout::address(where(x / u32(sizeof(Word)) + i))); });
  }
};

// Words is for elements of several aligned words.
template <class W, class Layout>
struct Words : Layout {
  using Word = W;

  template <class Where>
  static INLINE Vector gather(SmallDivisor size, Where where, u32 x) {
    return pack<Word>([&](int i) { return gather_word<Words>(size, where, x + i * sizeof(Word)); });
  }
};

// AnyBytes is for elements of any size and alignment: a whole vector is read for
// each, placed so that the element falls where it belongs. That reads up to 15
// bytes before the tile and 19 after it.
struct AnyBytes : Unswizzled {
  using Word = u8;

  static INLINE Vector unaligned_vector(u32 at) {
    auto w = [at](int i) { return tile_load<u32>((at & ~3) + 4 * i); };
    return funnel(w(0), w(1), w(2), w(3), w(4), at);
  }

  template <class Where>
  static INLINE Vector gather(SmallDivisor size, Where where, u32 x) {
    u32 e = size.quotient(x);
    int at = e * size.value - x;
    Vector v = unaligned_vector(where(e) - at);
#pragma unroll 1
    while ((at += size.value) < 16) v = splice(v, unaligned_vector(where(++e) - at), at);
    return v;
  }
};

// FewBytes is for elements of 3 bytes or a few more. A vector has too many of
// them for AnyBytes, but a word has parts of only two.
struct FewBytes : Swizzled {
  using Word = u8;

  template <class Where>
  static INLINE Vector gather(SmallDivisor size, Where where, u32 x) {
    if (size.value == 3) {  // pixels, for which it pays to read each element only once
      u32 e = size.quotient(x);
      return pack_triples([&](int i) { return word_at<Swizzled>(where(e + i)); }, x - 3 * e);
    }
    return pack<u32>([&](int i) {
      u32 e = size.quotient(x + 4 * i), within = x + 4 * i - e * size.value, left = size.value - within;
      u32 w = word_at<Swizzled>(where(e) + within);
      return left < 4 ? splice(w, word_at<Swizzled>(where(e + 1) - left), left) : w;
    });
  }
};

using Element4n = Words<u32, Swizzled>;
using Element16n = Words<Vector, Unswizzled>;

#define TILE_KERNEL(name, Args, body) \
  extern "C" __global__ void __launch_bounds__(maxTileThreads, 2) name(Args args) { body(args); }

// TILED makes a kernel of body<Element>(Args) for each kind of element;
// internal/ops/gpu/tile_layout.go chooses among them.
#define TILED(name, Args, body)                   \
  TILE_KERNEL(name##_1, Args, body<OneWord<u8>>)  \
  TILE_KERNEL(name##_2, Args, body<OneWord<u16>>) \
  TILE_KERNEL(name##_4, Args, body<OneWord<u32>>) \
  TILE_KERNEL(name##_4n, Args, body<Element4n>)   \
  TILE_KERNEL(name##_16n, Args, body<Element16n>) \
  TILE_KERNEL(name##_few, Args, body<FewBytes>)   \
  TILE_KERNEL(name##_any, Args, body<AnyBytes>)
