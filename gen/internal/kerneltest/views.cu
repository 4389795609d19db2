// Kernels that use each part of the device header.
#include <purecuda.cuh>

using namespace purecuda;

// Log appends numbers to memory, from one thread.
struct Log {
  int* next;

  __device__ void add(int value) { *next++ = value; }

  // Out of line, the compiler cannot tell global memory from shared.
  template <class View> __device__ __noinline__ void all(View view) {
#pragma unroll 1
    for (int value : view) add(value);
  }
};

// count adds one to each element for the grid, and to the first n for each block.
extern "C" __global__ void count(Vector<int> grid, Vector<int> block) {
  for (Index i : grid_stride(grid.size())) atomicAdd(&grid[i], 1);
  for (Index i : block_stride(block.size())) atomicAdd(&block(i), 1);
}

// count_cells adds one to each element of an array of three axes.
extern "C" __global__ void count_cells(Array<int> a) {
  for (Index k : grid_stride_z(a.dim(2)))
    for (Index j : grid_stride_y(a.dim(1)))
      for (Index i : grid_stride_x(a.dim(0))) atomicAdd(&a(i, j, k), 1);
}

// count_columns does so for a matrix, with one row of blocks for each column.
extern "C" __global__ void count_columns(Matrix<int> m) {
  for (Index i : grid_stride_x(m.rows)) atomicAdd(&m(i, blockIdx.y), 1);
}

struct Rgb {
  unsigned char r, g, b;
};

struct alignas(32) Wide {
  unsigned words[8];
};

// reverse loads elements of each width through the read-only cache.
template <class T> __global__ void reverse(Vector<T> dst, Vector<const T> src) {
  for (Index i : grid_stride(src.len)) dst[src.len - 1 - i] = src[i];
}
template __global__ void reverse(Vector<Rgb>, Vector<const Rgb>);
template __global__ void reverse(Vector<short>, Vector<const short>);
template __global__ void reverse(Vector<float>, Vector<const float>);
template __global__ void reverse(Vector<double>, Vector<const double>);
template __global__ void reverse(Vector<Wide>, Vector<const Wide>);

extern "C" __global__ void read_vector(int* out, Vector<const int> v) {
  Log log{out};
  log.all(v);
  log.all(v.range(1, 3));
  log.all(v.chunk(3, 1));
  log.all(v.range(v.len, v.len));
  auto pairs = v.reinterpret<int2>();
  log.add(pairs.len);
  log.add(pairs[1].y);
  log.add(v.reinterpret<unsigned char>()[4]);
}

extern "C" __global__ void read_matrix(int* out, Matrix<const int> m) {
  Log log{out};
  log.all(m);
  log.add(m(3, 1));
  log.all(m.col(2));
  log.all(m.range(1, 3, 1, 3));
  log.all(m.chunk(3, 1));
  auto pairs = m.reinterpret<int2>();
  log.add(pairs.rows);
  log.add(pairs(1, 2).y);
}

// number_matrix writes each element's linear index, then doubles it by iteration.
extern "C" __global__ void number_matrix(Matrix<int> m) {
  for (Index n : grid_stride(m.size())) m[n] = n;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int& value : m) value *= 2;
  }
}

// tile_add adds src, repeated as needed, to a rows by cols dst.
extern "C" __global__ void tile_add(PtrAndStride<int> dst, int rows, int cols, Wrapping<const int> src) {
  for (Index n : grid_stride(rows * cols)) dst(n % rows, n / rows) += src(n % rows, n / rows);
}

extern "C" __global__ void read_prover(int* out, PtrAndStride<const int> p, Wrapping<const int> w) {
  Log log{out};
  log.add(p[1]);
  log.all(p.matrix(1, 2));
  log.all(w);
  log.add(w(-1, -1));
  log.add(w[w.size() + 2]);
}

// read_array takes an array of rank 3.
extern "C" __global__ void read_array(int* out, Array<const int> a) {
  Log log{out};
  log.add(a.dim(1));
  log.all(a);
  log.add(a(1, 2, 3));
  log.all(a.range(1, 1, 2));
  auto pairs = a.reinterpret<int2>();
  log.add(pairs.size());
  log.add(pairs(0, 1, 1).y);
}

// number_array writes each element's linear index.
extern "C" __global__ void number_array(Array<int> a) {
  for (Index n : grid_stride(a.size())) a[n] = n;
}

struct Cubic {
  int limbs[3];
};

// rotate_limbs moves each limb down by one plane.
extern "C" __global__ void rotate_limbs(Planar<int> dst, Planar<const int> src) {
  for (Index n : grid_stride(src.size())) {
    Cubic c = src[n].get<Cubic>();
    dst(n % dst.rows, n / dst.rows).set(Cubic{{c.limbs[1], c.limbs[2], c.limbs[0]}});
  }
}

extern "C" __global__ void read_planar(int* out, Planar<int> writable) {
  Log log{out};
  auto p = writable.read_only();
  log.add(p(1, 1)[2]);
  log.all(p.plane(1));
  for (auto element : p.col(1).chunk(1, 1)) log.all(element);
}

// tag_by_index stores a short, a double and a Cubic in turn.
extern "C" __global__ void tag_by_index(Tagged<short, double, Cubic> t) {
  for (Index i : grid_stride(t.size())) {
    if (i % 3 == 0) t[i].set((short)i);
    if (i % 3 == 1) t[i].set(i + 0.5);
    if (i % 3 == 2) {
      t[i].set(Cubic{{1, 2, 0}});
      t(i).get<Cubic>().limbs[2] = i;
    }
  }
}

static __device__ int summary(short value) { return value; }
static __device__ int summary(double value) { return 10 * value; }
static __device__ int summary(Cubic value) { return -value.limbs[2]; }

extern "C" __global__ void read_tagged(int* out, Tagged<const short, const double, const Cubic> t) {
  Log log{out};
  for (auto element : t.chunk(1, t.len - 1)) {
    log.add(element.tag());
    element.visit([&](auto value) { log.add(summary(value)); });
  }
  log.add(t[1].holds<double>());
  log.add(t[1].holds<short>());
  log.add(t.read_only()[3].get<short>());
}

// transpose_tile transposes a matrix of at most 8x8, in one block.
extern "C" __global__ void transpose_tile(Matrix<int> dst, Matrix<const int> src) {
  __shared__ SharedMatrix<int, 8, 8, 9> tile;
  for (Index n : block_stride(src.size())) tile(n % src.rows, n / src.rows) = src[n];
  __syncthreads();
  for (Index n : block_stride(dst.size())) dst[n] = tile(n / dst.rows, n % dst.rows);
}

extern "C" __global__ void read_shared(int* out) {
  __shared__ SharedVector<int, 4> v;
  __shared__ SharedMatrix<int, 2, 3, 5> m;
  __shared__ SharedArray<int, RowMajor, 2, 3> rows;
  __shared__ SharedArray<int, ColMajor, 2, 3> cols;
  Vector<int> dynamic = dynamic_shared<int>();
  for (Index n : block_stride(v.size())) v[n] = n;
  for (Index n : block_stride(m.size())) m[n] = rows[n] = cols[n] = n;
  for (Index n : block_stride(dynamic.size())) dynamic[n] = -n;
  __syncthreads();
  if (threadIdx.x != 0) return;

  Log log{out};
  for (int value : v) log.add(value);
  log.all(v.chunk(1, 2).read_only());
  log.add(v.reinterpret<int4>()[0].w);
  log.all(m.col(2));
  log.all(m.chunk(1, 1));
  log.add(m.data[m.stride]);
  log.add(rows(1, 0));
  log.add(cols(1, 0));
  log.add(rows.dim(1));
  log.all(rows.range(1, 2, 3));
  log.all(dynamic);
}
