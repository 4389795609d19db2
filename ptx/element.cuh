// How a tile in shared memory holds elements, and how a vector of them is gathered
// from it. There is a class for each kind of element size. It derives from a
// layout, such as Swizzled, and has:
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

// tile_load returns the word at Offset bytes from at. As a sum, nvcc may fold that into how at was computed, at an instruction each.
template <class Word, int Offset = 0>
INLINE Register<Word> tile_load(u32 at) {
  Register<Word> w;
  if constexpr (sizeof(Word) == 16)
    asm volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4+%5];" : "=r"(w.x), "=r"(w.y), "=r"(w.z), "=r"(w.w) : "r"(at), "n"(Offset));
  else
    asm volatile("ld.shared.u%2 %0, [%1+%3];" : "=r"(w) : "r"(at), "n"(8 * sizeof(Word)), "n"(Offset));
  return w;
}

template <class Word>
INLINE void tile_store(u32 at, u32 w) {
  asm volatile("st.shared.u%2 [%0], %1;" ::"r"(at), "r"(w), "n"(8 * sizeof(Word)));
}

// put_words stores word i of v at at(i).
template <class At>
INLINE void put_words(At at, Vector v, bool wanted) {
  asm volatile("{.reg .pred p; setp.ne.u32 p, %8, 0; @p st.shared.u32 [%0], %4; @p st.shared.u32 [%1], %5; @p st.shared.u32 [%2], %6; @p st.shared.u32 [%3], %7;}"
               :: "r"(at(0)), "r"(at(1)), "r"(at(2)), "r"(at(3)), "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w), "r"(u32(wanted)));
}

// Unswizzled is the layout that keeps bytes where their address says.
struct Unswizzled {
  static INLINE u32 address(u32 at) { return at; }

  static INLINE void put(u32 at, Vector v, bool wanted = true) {
    if (wanted) asm volatile("st.shared.v4.u32 [%0], {%1, %2, %3, %4};" ::"r"(at), "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w));
  }
};

// Swizzled XORs the bank of each word with the number of its row of 128 bytes.
// Neighbouring lanes gather from a multiple of 16 bytes apart, which would
// otherwise put a warp on 8 of the 32 banks at best.
struct Swizzled {
  static INLINE u32 address(u32 at) { return at ^ (at >> 5 & 124); }

  static INLINE void put(u32 at, Vector v, bool wanted = true) {
    put_words([at = address(at)](u32 i) { return at ^ 4 * i; }, v, wanted);
  }
};

// swap_words returns v with word i in the place of word i ^ turn.
INLINE Vector swap_words(Vector v, u32 turn) {
  if (turn & 1) v = make_uint4(v.y, v.x, v.w, v.z);
  if (turn & 2) v = make_uint4(v.z, v.w, v.x, v.y);
  return v;
}

// Lanes eight apart meet in one bank if each has the same word of its vector. So each quarter of a warp takes the words in its own order.
INLINE u32 warp_quarter() { return threadIdx.x / 8 % 4; }

// AnyPitch is Unswizzled for a pitch that equals src's stride only modulo 4, which lets the host put runs in any bank.
struct AnyPitch {
  static INLINE void put(u32 at, Vector v, bool wanted = true) {
    u32 turn = warp_quarter();
    put_words([&](u32 i) { return at + 4 * (i ^ turn); }, swap_words(v, turn), wanted);
  }
};

// bytes_at returns the word whose bytes are at at(0) to at(3).
template <class At>
INLINE u32 bytes_at(At at) {
  u32 a = tile_load<u8>(at(0)), b = tile_load<u8>(at(1)), c = tile_load<u8>(at(2)), d = tile_load<u8>(at(3));
  return __byte_perm(__byte_perm(a, b, 0x40), __byte_perm(c, d, 0x40), 0x5410);
}

// gather_word returns the word at byte x of a run.
template <class Element, class Where>
INLINE auto gather_word(SmallDivisor size, Where where, u32 x) {
  u32 e = size.quotient(x);
  return tile_load<typename Element::Word>(Element::address(where(e) + x - e * size.value));
}

// OneWord is for elements that are one aligned word.
template <class W>
struct OneWord : Swizzled {
  using Word = W;

  template <class Where>
  static INLINE Vector gather(SmallDivisor, Where where, u32 x) {
    return pack<Word>([&](int i) { return tile_load<Word>(address(where(x / u32(sizeof(Word)) + i))); });
  }
};

// OddPitch is for single bytes in a tile whose pitch is odd. That spreads the lanes over the banks without a swizzle.
struct OddPitch : Unswizzled {
  using Word = u8;

  template <class Where>
  static INLINE Vector gather(SmallDivisor, Where where, u32 x) {
    u32 turn = warp_quarter();
    return swap_words(pack<u32>([&](u32 i) { return bytes_at([&](u32 k) { return where(x + 4 * (i ^ turn) + k); }); }), turn);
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
    u32 first = at & ~3;
    return funnel(tile_load<u32>(first), tile_load<u32, 4>(first), tile_load<u32, 8>(first), tile_load<u32, 12>(first), tile_load<u32, 16>(first), at);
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

// FewBytes is AnyBytes for elements of 5 to 7 bytes. Their lanes gather from so few banks that they need a pitch in words, as AnyPitch has.
// It does without that layout's order of stores, which would not fit the registers.
struct FewBytes : AnyBytes {
  static INLINE void put(u32 at, Vector v, bool wanted = true) {
    put_words([at](u32 i) { return at + 4 * i; }, v, wanted);
  }
};

// Triples is for elements of 3 bytes, such as pixels. A vector has too many of them for AnyBytes.
struct Triples : Swizzled {
  using Word = u8;

  template <class Where>
  static INLINE Vector gather(SmallDivisor, Where where, u32 x) {
    u32 e = x / 3;
    auto at = [&](u32 i) {
      u32 from = where(e + i), first = from & ~3;
      return __funnelshift_r(tile_load<u32>(address(first)), tile_load<u32>(address(first + 4)), 8 * from);
    };
    u32 a = at(0), b = at(1), c = at(2), d = at(3), f = at(4), g = at(5);
    return funnel(__byte_perm(a, b, 0x4210), __byte_perm(b, c, 0x5421), __byte_perm(c, d, 0x6542), __byte_perm(f, g, 0x4210), g >> 8, x - 3 * e);
  }
};

using Element4n = Words<u32, Swizzled>;
using Element16n = Words<Vector, Unswizzled>;

#define TILE_KERNEL(name, Args, body) \
  extern "C" __global__ void __launch_bounds__(maxTileThreads, 2) name(Args args) { body(args); }

// TILED makes a kernel of body<Element>(Args) for each kind of element, and TILED_WIDE for all but those of 1 and 3 bytes;
// internal/ops/gpu/tile_layout.go chooses among them.
#define TILED_WIDE(name, Args, body)              \
  TILE_KERNEL(name##_2, Args, body<OneWord<u16>>) \
  TILE_KERNEL(name##_4, Args, body<OneWord<u32>>) \
  TILE_KERNEL(name##_4n, Args, body<Element4n>)   \
  TILE_KERNEL(name##_16n, Args, body<Element16n>) \
  TILE_KERNEL(name##_any, Args, body<AnyBytes>)
#define TILED(name, Args, body)                  \
  TILE_KERNEL(name##_1, Args, body<OneWord<u8>>) \
  TILE_KERNEL(name##_3, Args, body<Triples>)     \
  TILED_WIDE(name, Args, body)
