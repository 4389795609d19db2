// Types that both layout.cu and params.cu use.
#pragma once

// Point is a place in the plane.
struct Point {
  float x;  // to the right
  float y;  // upwards
};

enum class Mode : unsigned char {
  // kAdd sums the operands.
  kAdd,
  kSubtract = 200,  // the first less the second
};
