// Kernels with a parameter that Go cannot express.
struct Bits {
  unsigned low : 3, high : 5;
};
struct __attribute__((packed)) Packed {
  char tag;
  int value;
};
struct Shape {
  __device__ virtual int area() { return side; }
  int side;
};
struct Outer {
  Bits inner[2];
};

__global__ void reference(int n, int& total) { total = n; }
__global__ void callback(void (*)(int)) {}
__global__ void bits(const Outer* outer) {}
__global__ void packed(Packed p) {}
__global__ void virtuals(Shape* shape) { shape->area(); }

// These two are refused only with -type word.
typedef unsigned word;
template <class T> struct Pair {
  T first, second;
};
__global__ void unknown(Pair<decltype(word() + 1)> v) {}
__global__ void twice(Pair<word> a, Pair<unsigned> b) {}
