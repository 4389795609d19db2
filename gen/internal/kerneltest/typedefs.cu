// Declarations that differ only in a typedef, which -type replaces. Names that start with f are to have it.
#include <cuComplex.h>
#include <stdint.h>

#include <purecuda.cuh>

using namespace purecuda;

typedef uint32_t felt;
using Felts = Vector<felt>;
template <class T> using Column = Vector<const T>;

// gather names the typedef first.
__global__ void gather(Vector<felt> f, Vector<uint32_t> index) { f[0] = f[index[0]]; }

// scatter names the plain type first.
__global__ void scatter(Matrix<const unsigned int> index, Matrix<const felt> f, Felts f2, Column<uint32_t> plain,
                        Column<felt>, Vector<felt[2]> f3, Vector<uint32_t[2]> pairs) {}

#define KERNEL(name, T) __global__ void name(Array<T> a, T* p) { *p = a.rank; }
KERNEL(by_macro, uint32_t) KERNEL(f_by_macro, felt)

template <class T, int N> __global__ void generic(Planar<uint32_t> plain, Planar<T> f, T* f2) {}
template __global__ void generic<felt, 2>(Planar<uint32_t>, Planar<felt>, felt*);

struct Batch {
  Wrapping<uint32_t> plain, other;
  Wrapping<felt> f;
};

template <class T> struct Base {
  PtrAndStride<T> f;
};

template <class T = felt> struct Middle : Base<T> {
  using Word = T;
  Vector<Word> f2;
  Vector<uint32_t> plain;
};

struct Table : Middle<> {};

struct Field {
  using Word = felt;
};

template <class F> __global__ void members(PtrAndStride<uint32_t> plain, Batch b, Table t, Vector<typename F::Word> f) {}
template __global__ void members<Field>(PtrAndStride<uint32_t>, Batch, Table, Vector<felt>);

namespace other {
using Felts = Vector<uint32_t>;
__global__ void shadowed(Felts plain, ::Felts f) {}
}  // namespace other

// complexes has a typedef of the toolkit's.
__global__ void complexes(Vector<float2> plain, Vector<cuFloatComplex> z) {}
