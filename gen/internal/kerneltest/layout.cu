// Structs of every form, for comparing Go's layout with the device's.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <stddef.h>
#include <stdint.h>

#include "shared.cuh"

enum Color { COLOR_NONE = -1, COLOR_RED, COLOR_DEEP_BLUE = 7 };
enum Flags : unsigned { FLAG_TOP = 0x80000000u };

struct Padded {
  char tag;
  double weight;
  short count;
};

union Word {
  uint32_t bits;
  float real;
  struct {
    uint16_t low, high;
  };
};

struct alignas(32) Line {
  int first;
};

struct Base {
  int64_t id;
  bool live;
};
struct Nothing {};
struct Derived : Base, Nothing {
  Mode mode;
};

template <class T, int N> struct Tuple {
  T items[N];
};

// Settings differs from the struct of the same name in params.cu.
struct Settings {
  double scale;
};

struct Mixed {
  bool flag;
  half narrow;
  Padded padded[2];
  char gap;
  float4 wide;
  Color color;
  Flags flags;
  Word word;
  union {
    int8_t small;
    double large;
  };
  short grid[2][3];
  struct {
    uchar3 rgb;
    __nv_bfloat16 brain;
  } pixel;
  Line line;
  Derived derived;
  Tuple<Point, 2> ends;
  unsigned __int128 huge;
  Settings settings;
};

#pragma nv_diag_suppress 1427  // offsetof in a derived struct

// measure writes the sizes and offsets that the device has.
extern "C" __global__ void measure(size_t* out) {
  const size_t facts[] = {
      sizeof(Padded), offsetof(Padded, weight), offsetof(Padded, count),
      sizeof(Word), sizeof(Line), sizeof(Color), sizeof(Mode),
      sizeof(Derived), offsetof(Derived, live), offsetof(Derived, mode),
      sizeof(Mixed), offsetof(Mixed, narrow), offsetof(Mixed, padded), offsetof(Mixed, gap), offsetof(Mixed, wide),
      offsetof(Mixed, color), offsetof(Mixed, flags), offsetof(Mixed, word), offsetof(Mixed, large),
      offsetof(Mixed, grid), offsetof(Mixed, pixel), offsetof(Mixed, pixel.brain), offsetof(Mixed, line),
      offsetof(Mixed, derived), offsetof(Mixed, ends), offsetof(Mixed, huge), offsetof(Mixed, settings),
  };
  for (size_t fact : facts) *out++ = fact;
}

static __device__ double* spell(double* out, const Mixed& m) {
  const double values[] = {
      (double)m.flag, (float)m.narrow, m.padded[1].weight, (double)m.padded[1].count, (double)m.gap, m.wide.w,
      (double)m.color, (double)m.flags, (double)m.word.high, m.large, (double)m.grid[1][2], (double)m.pixel.rgb.z,
      (float)m.pixel.brain, (double)m.line.first, (double)m.derived.id, (double)m.derived.mode, m.ends.items[1].y,
      (double)(uint64_t)(m.huge >> 64), m.settings.scale,
  };
  for (double value : values) *out++ = value;
  return out;
}

// spell_out writes a member of each kind, first of value and then of array[1].
extern "C" __global__ void spell_out(double* out, Mixed value, const Mixed* array) {
  spell(spell(out, value), array[1]);
}

// after_word takes a 16-byte-aligned struct after a 4-byte argument.
extern "C" __global__ void after_word(float first, float4 second, char third, Line fourth, float* out) {
  const float values[] = {first, second.x, second.y, second.z, second.w, (float)third, (float)fourth.first};
  for (float value : values) *out++ = value;
}
