// The unit of all global memory traffic: an aligned vector of 16 bytes.
//
// At the edge of a view only bytes [lo, hi) of a vector belong to it. The rest
// may be in use on another stream, or not allocated, and is neither read nor written.
#pragma once

#include "word.cuh"

INLINE Vector zeros() { return make_uint4(0, 0, 0, 0); }

INLINE u32 word(Vector v, int i) { return i & 2 ? (i & 1 ? v.w : v.z) : (i & 1 ? v.y : v.x); }

// bytes_between has a bit for each byte in [lo, hi), for 0 <= lo <= hi < 32.
INLINE u32 bytes_between(int lo, int hi) { return (1u << hi) - (1u << lo); }

INLINE bool has_word(u32 bytes, int i) { return (~bytes & 15u << 4 * i) == 0; }

// funnel returns the 16 bytes that start at byte (offset & 3) of five words.
INLINE Vector funnel(u32 a, u32 b, u32 c, u32 d, u32 e, u32 offset) {
  u32 bits = 8 * offset;
  return make_uint4(__funnelshift_r(a, b, bits), __funnelshift_r(b, c, bits), __funnelshift_r(c, d, bits),
                    __funnelshift_r(d, e, bits));
}

// load_part returns bytes [lo, hi) of the vector at p, which need not be
// aligned, and reads no others: whole words, then the single bytes of the first
// and the last word. No load waits for another.
INLINE Vector load_part(const char* p, int lo, int hi) {
  int shift = misalignment(p, 3);
  p -= shift, lo += shift, hi += shift;
  u32 bytes = bytes_between(lo, hi), w[5];
#pragma unroll
  for (int i = 0; i < 5; i++) w[i] = load<u32>(p + 4 * i, has_word(bytes, i));
  if ((lo | hi) & 3) {
    u32 head = lo & ~3, tail = (hi - 1) & ~3, h[3], t[3];
#pragma unroll
    for (int i = 0; i < 3; i++) {
      h[i] = load<u8>(p + head + i + 1, bytes >> head & 2 << i);
      t[i] = load<u8>(p + tail + i, bytes >> tail & 1 << i);
    }
    u32 first = h[0] << 8 | h[1] << 16 | h[2] << 24, last = t[0] | t[1] << 8 | t[2] << 16;
#pragma unroll
    for (int i = 0; i < 5; i++) w[i] |= (head == 4 * i ? first : 0) | (tail == 4 * i ? last : 0);
  }
  return funnel(w[0], w[1], w[2], w[3], w[4], shift);
}

// store_part writes bytes [lo, hi) as whole words, after a byte and a
// half word at either end where those are needed.
INLINE void store_part(char* p, Vector v, int lo, int hi) {
  if ((lo | hi) & 3) {
    u32 first = word(v, lo >> 2), last = word(v, hi >> 2);
    if (lo & 1) store<u8>(p + lo, first >> 8 * (lo & 3)), lo++;
    if (hi & 1 && lo < hi) hi--, store<u8>(p + hi, last >> 8 * (hi & 3));
    if (lo & 2 && lo < hi) store<u16>(p + lo, first >> 16), lo += 2;
    if (hi & 2 && lo < hi) hi -= 2, store<u16>(p + hi, last);
  }
#pragma unroll
  for (int i = 0; i < 4; i++) store<u32>(p + 4 * i, word(v, i), lo <= 4 * i && 4 * i < hi);
}

// store_clipped writes bytes [lo, hi) of a vector, for 0 <= lo < hi <= 16.
INLINE void store_clipped(char* p, Vector v, int lo, int hi) {
  if (hi - lo == 16) store<Vector>(p, v);
  else store_part(p, v, lo, hi);
}

// realign returns the 16 bytes that start at byte offset of a and go on into b.
INLINE Vector realign(Vector a, Vector b, u32 offset) {
  if (offset & 8) a = make_uint4(a.z, a.w, b.x, b.y), b.x = b.z, b.y = b.w;
  if (offset & 4) a = make_uint4(a.y, a.z, a.w, b.x), b.x = b.y;
  return funnel(a.x, a.y, a.z, a.w, b.x, offset);
}

// splice returns the first n bytes of a, then the rest of b, for 0 <= n <= 16.
INLINE Vector splice(Vector a, Vector b, u32 n) {
  u64 lowOfB, highOfA;  // shifts by 64 or more give zero in PTX, but not in C++
  asm("shl.b64 %0, -1, %1;" : "=l"(lowOfB) : "r"(8 * n));
  asm("shr.u64 %0, -1, %1;" : "=l"(highOfA) : "r"(128 - 8 * n));
  auto merge = [](u32 set, u32 clear, u32 mask) { return set & mask | clear & ~mask; };
  return make_uint4(merge(b.x, a.x, lowOfB), merge(b.y, a.y, lowOfB >> 32), merge(a.z, b.z, highOfA), merge(a.w, b.w, highOfA >> 32));
}

// pack builds a vector from the words at(0), at(1), ... of 1, 2, 4 or 16 bytes each.
template <class Word, class At>
INLINE Vector pack(At at) {
  if constexpr (sizeof(Word) == 16) {
    return at(0);
  } else {
    u32 w[16 / sizeof(Word)];
#pragma unroll
    for (int i = 0; i < 16 / sizeof(Word); i++) w[i] = at(i);
    if constexpr (sizeof(Word) == 1) {
#pragma unroll
      for (int i = 0; i < 8; i++) w[i] = __byte_perm(w[2 * i], w[2 * i + 1], 0x40);
    }
    if constexpr (sizeof(Word) <= 2) {
#pragma unroll
      for (int i = 0; i < 4; i++) w[i] = __byte_perm(w[2 * i], w[2 * i + 1], 0x5410);
    }
    return make_uint4(w[0], w[1], w[2], w[3]);
  }
}
