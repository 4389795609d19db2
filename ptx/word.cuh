// Aligned words of 1, 2, 4, 8 or 16 bytes in global memory.
//
// Loads and stores are written in PTX with a predicate. From an if, nvcc makes
// a branch for each and works out its address afresh inside; it may also split
// the store of a vector into four.
#pragma once

#include "divisor.cuh"

// Loads go through the read-only cache, unless a file whose kernels write what they read defines IN_PLACE first.
#ifdef IN_PLACE
#define GLOBAL_LOAD "ld.global"
#else
#define GLOBAL_LOAD "ld.global.nc"
#endif

using Vector = uint4;

template <class T>
INLINE u32 misalignment(T* p, u32 mask = 15) { return u32(u64(p)) & mask; }

// opaque hides how p was computed, so that the compiler keeps it in a register and does not recompute it at each use.
template <class T>
INLINE T* opaque(T* p) {
  asm("" : "+l"(p));
  return p;
}

// Register is the type in which a Word is held: PTX loads small words into 32 bits.
template <class Word> struct RegisterOf { using Type = Word; };
template <> struct RegisterOf<u8> { using Type = u32; };
template <> struct RegisterOf<u16> { using Type = u32; };
template <class Word> using Register = typename RegisterOf<Word>::Type;

// load returns the word at p if it is wanted, and otherwise zero.
template <class Word>
INLINE Register<Word> load(const char* p, bool wanted = true) {
  Register<Word> w = {};
  if constexpr (sizeof(Word) == 16)
    asm volatile("{.reg .pred p; setp.ne.u32 p, %5, 0; @p " GLOBAL_LOAD ".v4.u32 {%0, %1, %2, %3}, [%4];}"
                 : "+r"(w.x), "+r"(w.y), "+r"(w.z), "+r"(w.w) : "l"(p), "r"(u32(wanted)));
  else if constexpr (sizeof(Word) == 8)
    asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0; @p " GLOBAL_LOAD ".u64 %0, [%1];}" : "+l"(w) : "l"(p), "r"(u32(wanted)));
  else
    asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0; @p " GLOBAL_LOAD ".u%3 %0, [%1];}" : "+r"(w) : "l"(p), "r"(u32(wanted)), "n"(8 * sizeof(Word)));
  return w;
}

// load_or_leave is load for a vector that is not used unless it is wanted, and so need not be zeroed first.
INLINE Vector load_or_leave(const char* p, bool wanted) {
  Vector v;
  asm volatile("{.reg .pred p; setp.ne.u32 p, %5, 0; @p " GLOBAL_LOAD ".v4.u32 {%0, %1, %2, %3}, [%4];}"
               : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(p), "r"(u32(wanted)));
  return v;
}

template <class Word>
INLINE void store(char* p, Register<Word> w, bool wanted = true) {
  if constexpr (sizeof(Word) == 16)
    asm volatile("{.reg .pred p; setp.ne.u32 p, %5, 0; @p st.global.v4.u32 [%4], {%0, %1, %2, %3};}"
                 :: "r"(w.x), "r"(w.y), "r"(w.z), "r"(w.w), "l"(p), "r"(u32(wanted)));
  else if constexpr (sizeof(Word) == 8)
    asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0; @p st.global.u64 [%1], %0;}" :: "l"(w), "l"(p), "r"(u32(wanted)));
  else
    asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0; @p st.global.u%3 [%1], %0;}" :: "r"(w), "l"(p), "r"(u32(wanted)), "n"(8 * sizeof(Word)));
}

// prefetch brings the sector at p into the cache. That is for a sector of which only a part is
// written: it has to be read anyway, and reading it when it is evicted takes twice as long.
INLINE void prefetch(const char* p) { asm volatile("prefetch.global.L2 [%0];" ::"l"(p)); }

INLINE void prefetch(const char* p, bool wanted) {
  asm volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; @p prefetch.global.L2 [%0];}" ::"l"(p), "r"(u32(wanted)));
}
