// The kernel side of purecuda's views. gen and nvrtc put this file on the
// include path: #include <purecuda.cuh>.
//
// Every view has size(), a linear index v[n], an index per axis v(i, j, ...),
// and begin() and end(). A view is a descriptor: copying it copies no data.
//
// A view of const elements returns values, not references, and loads global
// memory through the read-only cache, so nothing may write those elements
// while the kernel runs.
//
// A failed check prints the index and the shape and stops the kernel. Define
// PURECUDA_NO_BOUNDS_CHECKS to leave the checks out.
//
// NVRTC has no system headers, so this file includes none.
#ifndef PURECUDA_CUH
#define PURECUDA_CUH

#if __cplusplus < 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#error "purecuda.cuh needs C++17: compile with -std=c++17"
#endif

#define PURECUDA_FN __device__ __forceinline__

// The PTX system call behind assert, which only NVRTC declares.
#ifndef __CUDACC_RTC__
extern "C" __device__ void __assertfail(const char*, const char*, unsigned int, const char*, size_t);
#endif

namespace purecuda {

// Index is the type of every size, stride and index. Like Go's int, it is
// signed and 64 bits wide.
using Index = long long;

// Order says which axis of an array varies fastest: the last or the first.
enum Order : int { RowMajor = 0, ColMajor = 1 };

// max_rank is the most axes that an Array has.
constexpr int max_rank = 8;

namespace detail {

#ifdef PURECUDA_NO_BOUNDS_CHECKS
constexpr bool checked = false;
#else
constexpr bool checked = true;
#endif

template <bool, class A, class B> struct Select { using type = A; };
template <class A, class B> struct Select<false, A, B> { using type = B; };
template <bool C, class A, class B> using If = typename Select<C, A, B>::type;

template <class T> struct Unqualified { using type = T; };
template <class T> struct Unqualified<const T> { using type = T; };
template <class T> using Plain = typename Unqualified<T>::type;

template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;
template <class T> constexpr bool is_const = !same<T, Plain<T>>;

// Like is U, made const if T is.
template <class T, class U> using Like = If<is_const<T>, const U, U>;

// Ref is what indexing a view of T gives.
template <class T> using Ref = If<is_const<T>, Plain<T>, T&>;

template <class T> constexpr Index size_of = sizeof(T);

// fail_assert ends the kernel as assert does, which flushes printf's buffer.
// The macro itself would put this file's path in the PTX, and obeys NDEBUG.
PURECUDA_FN void fail_assert() { __assertfail("a view is used within its bounds", "purecuda.cuh", 0, "purecuda", 1); }

// unreachable follows a call that fails. The trap tells ptxas what the builtin
// tells nvcc: that no register need survive the call.
PURECUDA_FN void unreachable() {
  __trap();
  __builtin_unreachable();
}

// fail is out of line so that a check costs a kernel one compare and branch.
template <class... Args>
__device__ __noinline__ void fail(const char* format, Args... args) {
  printf(format, args...);
  fail_assert();
}

template <class... Args>
PURECUDA_FN void check(bool ok, const char* format, Args... args) {
  if constexpr (checked) {
    if (!ok) {
      fail(format, args...);
      unreachable();
    }
  }
}

// below reports whether 0 <= i < n, in one compare.
PURECUDA_FN bool below(Index i, Index n) { return (unsigned long long)i < (unsigned long long)n; }

// within reports whether 0 <= start <= end <= n.
PURECUDA_FN bool within(Index start, Index end, Index n) { return 0 <= start && start <= end && end <= n; }

// Word is the widest type that T's alignment allows a load of.
template <class T>
using Word = If<alignof(T) >= 16, uint4,
             If<alignof(T) == 8, unsigned long long,
             If<alignof(T) == 4, unsigned int,
             If<alignof(T) == 2, unsigned short, unsigned char>>>>;

// Storage holds a T without constructing it.
template <class T> union Storage {
  T value;
  PURECUDA_FN Storage() {}
};

template <class T> PURECUDA_FN T& element(T* p) { return *p; }

// __ldg takes only built-in types and only global memory. The compiler drops
// the test wherever it knows which memory p is in.
template <class T> PURECUDA_FN T element(const T* p) {
  if (!__isGlobal(p)) return *p;
  constexpr int n = sizeof(T) / sizeof(Word<T>);
  Word<T> words[n];
#pragma unroll
  for (int k = 0; k < n; k++) words[k] = __ldg(reinterpret_cast<const Word<T>*>(p) + k);
  Storage<T> out;
  memcpy(&out.value, words, sizeof(T));
  return out.value;
}

// recast gives p as a pointer to U, which it must be aligned for.
template <class U, class T> PURECUDA_FN Like<T, U>* recast(T* p) {
  if constexpr (alignof(U) > alignof(T)) {
    check((unsigned long long)p % alignof(U) == 0,
          "purecuda: reinterpret: address 0x%llx is not aligned to %lld bytes\n", (Index)p, (Index)alignof(U));
  }
  return reinterpret_cast<Like<T, U>*>(p);
}

// rescale gives the number of U in n of T, which must be whole.
template <class U, class T> PURECUDA_FN Index rescale(Index n) {
  check(n * size_of<T> % size_of<U> == 0,
        "purecuda: reinterpret: %lld elements of %lld bytes are not a whole number of %lld-byte elements\n",
        n, size_of<T>, size_of<U>);
  return n * size_of<T> / size_of<U>;
}

// Iterator walks a view in the order of its linear index.
template <class View> struct Iterator {
  View view;
  Index n;

  PURECUDA_FN decltype(auto) operator*() const { return view[n]; }
  PURECUDA_FN Iterator& operator++() { return ++n, *this; }
  PURECUDA_FN bool operator==(const Iterator& other) const { return n == other.n; }
  PURECUDA_FN bool operator!=(const Iterator& other) const { return n != other.n; }
};

}  // namespace detail

// Steps is the indices first, first + step, ... below limit, for a range-for.
struct Steps {
  Index first, limit, step;

  struct Iterator {
    Index n, step;

    PURECUDA_FN Index operator*() const { return n; }
    PURECUDA_FN Iterator& operator++() { return n += step, *this; }
    PURECUDA_FN bool operator!=(const Iterator& end) const { return n < end.n; }
  };

  PURECUDA_FN Iterator begin() const { return {first, step}; }
  PURECUDA_FN Iterator end() const { return {limit, step}; }
};

// block_stride shares the indices below n among the threads of each block.
PURECUDA_FN Steps block_stride(Index n) {
  return {threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z), n,
          blockDim.x * blockDim.y * blockDim.z};
}

// grid_stride shares the indices below n among all threads of the launch,
// whatever its shape: for (Index i : grid_stride(n)). If the kernel gives the
// grid's Y or Z a meaning of its own, it needs grid_stride_x.
PURECUDA_FN Steps grid_stride(Index n) {
  Steps threads = block_stride(n);
  Index block = blockIdx.x + (Index)gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
  Index blocks = (Index)gridDim.x * (gridDim.y * gridDim.z);
  return {block * threads.step + threads.first, n, blocks * threads.step};
}

// grid_stride_x shares the indices below n along X alone, so that threads which
// differ only in Y or Z get the same ones. The other two do so for their axes:
//
//   for (Index j : grid_stride_y(m.cols))
//     for (Index i : grid_stride_x(m.rows)) m(i, j) = 0;
PURECUDA_FN Steps grid_stride_x(Index n) {
  return {(Index)blockIdx.x * blockDim.x + threadIdx.x, n, (Index)gridDim.x * blockDim.x};
}
PURECUDA_FN Steps grid_stride_y(Index n) { return {blockIdx.y * blockDim.y + threadIdx.y, n, gridDim.y * blockDim.y}; }
PURECUDA_FN Steps grid_stride_z(Index n) { return {blockIdx.z * blockDim.z + threadIdx.z, n, gridDim.z * blockDim.z}; }

// Vector is len adjacent elements: Go's views.Vector.
template <class T> struct Vector {
  T* data;
  Index len;

  PURECUDA_FN Index size() const { return len; }

  PURECUDA_FN detail::Ref<T> operator[](Index i) const {
    detail::check(detail::below(i, len), "purecuda: index %lld is out of range for a Vector of %lld\n", i, len);
    return detail::element(data + i);
  }
  PURECUDA_FN detail::Ref<T> operator()(Index i) const { return (*this)[i]; }

  // range is the elements from start up to, but not including, end.
  PURECUDA_FN Vector range(Index start, Index end) const {
    detail::check(detail::within(start, end, len),
                  "purecuda: [%lld:%lld] is out of range for a Vector of %lld\n", start, end, len);
    return {data + start, end - start};
  }
  PURECUDA_FN Vector chunk(Index offset, Index n) const { return range(offset, offset + n); }

  PURECUDA_FN Vector<const T> read_only() const { return {data, len}; }

  // reinterpret is the same bytes as elements of type U.
  template <class U> PURECUDA_FN Vector<detail::Like<T, U>> reinterpret() const {
    return {detail::recast<U>(data), detail::rescale<U, T>(len)};
  }

  PURECUDA_FN detail::Iterator<Vector> begin() const { return {*this, 0}; }
  PURECUDA_FN detail::Iterator<Vector> end() const { return {*this, size()}; }
};

// Matrix is column-major, with stride elements from one column to the next:
// Go's views.Matrix.
template <class T> struct Matrix {
  T* data;
  Index rows, cols, stride;

  PURECUDA_FN Index size() const { return rows * cols; }

  PURECUDA_FN detail::Ref<T> operator()(Index i, Index j) const {
    detail::check(detail::below(i, rows) && detail::below(j, cols),
                  "purecuda: index (%lld, %lld) is out of range for a %lldx%lld Matrix\n", i, j, rows, cols);
    return detail::element(data + i + j * stride);
  }

  // The linear index runs down each column in turn, and skips the padding.
  PURECUDA_FN detail::Ref<T> operator[](Index n) const {
    detail::check(detail::below(n, size()),
                  "purecuda: index %lld is out of range for a %lldx%lld Matrix\n", n, rows, cols);
    return detail::element(data + (stride == rows ? n : n + n / rows * (stride - rows)));
  }

  PURECUDA_FN Vector<T> col(Index j) const {
    detail::check(detail::below(j, cols),
                  "purecuda: column %lld is out of range for a %lldx%lld Matrix\n", j, rows, cols);
    return {data + j * stride, rows};
  }

  // range is rows [row0, row1) of columns [col0, col1).
  PURECUDA_FN Matrix range(Index row0, Index row1, Index col0, Index col1) const {
    detail::check(detail::within(row0, row1, rows) && detail::within(col0, col1, cols),
                  "purecuda: [%lld:%lld, %lld:%lld] is out of range for a %lldx%lld Matrix\n",
                  row0, row1, col0, col1, rows, cols);
    return {data + row0 + col0 * stride, row1 - row0, col1 - col0, stride};
  }

  // chunk is n rows of every column.
  PURECUDA_FN Matrix chunk(Index offset, Index n) const { return range(offset, offset + n, 0, cols); }

  PURECUDA_FN Matrix<const T> read_only() const { return {data, rows, cols, stride}; }

  // reinterpret is the same bytes as elements of type U; it rescales the rows.
  template <class U> PURECUDA_FN Matrix<detail::Like<T, U>> reinterpret() const {
    return {detail::recast<U>(data), detail::rescale<U, T>(rows), cols,
            detail::rescale<U, T>(cols > 1 ? stride : rows)};
  }

  PURECUDA_FN detail::Iterator<Matrix> begin() const { return {*this, 0}; }
  PURECUDA_FN detail::Iterator<Matrix> end() const { return {*this, size()}; }
};

// PtrAndStride is a matrix whose shape the kernel learns some other way: Go's
// views.PtrAndStride. Only the row can be checked, against the stride.
template <class T> struct PtrAndStride {
  T* data;
  unsigned long long stride;

  PURECUDA_FN detail::Ref<T> operator()(Index i, Index j) const {
    detail::check(detail::below(i, stride) && j >= 0,
                  "purecuda: index (%lld, %lld) is out of range for a PtrAndStride of stride %lld\n",
                  i, j, (Index)stride);
    return detail::element(data + i + j * stride);
  }
  PURECUDA_FN detail::Ref<T> operator[](Index i) const { return (*this)(i, 0); }

  // matrix gives the view its shape, and with it the rest of Matrix's methods.
  PURECUDA_FN Matrix<T> matrix(Index rows, Index cols) const {
    detail::check(detail::within(0, rows, stride) && cols >= 0,
                  "purecuda: shape %lldx%lld is out of range for a PtrAndStride of stride %lld\n",
                  rows, cols, (Index)stride);
    return {data, rows, cols, (Index)stride};
  }
};

// Wrapping is a matrix that repeats without end in every direction: Go's
// views.Wrapping. Index -1 is the last row or column.
template <class T> struct Wrapping {
  T* data;
  unsigned long long stride;
  unsigned int rows, cols;

  PURECUDA_FN Index size() const { return (Index)rows * cols; }

  PURECUDA_FN detail::Ref<T> operator()(Index i, Index j) const {
    detail::check(rows != 0 && cols != 0, "purecuda: index (%lld, %lld) is out of range for a %lldx%lld Wrapping\n",
                  i, j, (Index)rows, (Index)cols);
    return detail::element(data + wrap(i, rows) + wrap(j, cols) * stride);
  }

  // The linear index is Matrix's, modulo the size.
  PURECUDA_FN detail::Ref<T> operator[](Index n) const {
    detail::check(rows != 0 && cols != 0, "purecuda: index %lld is out of range for a %lldx%lld Wrapping\n",
                  n, (Index)rows, (Index)cols);
    return matrix()[wrap(n, size())];
  }

  // matrix is one period of the view.
  PURECUDA_FN Matrix<T> matrix() const { return {data, rows, cols, (Index)stride}; }

  PURECUDA_FN auto begin() const { return matrix().begin(); }
  PURECUDA_FN auto end() const { return matrix().end(); }

 private:
  static PURECUDA_FN Index wrap(Index i, Index n) {
    if (detail::below(i, n)) return i;
    Index rest = i % n;
    return rest < 0 ? rest + n : rest;
  }
};

// Limbs is one element of a Planar: len limbs, stride apart.
template <class B> struct Limbs {
  B* data;
  Index len, stride;

  PURECUDA_FN Index size() const { return len; }

  PURECUDA_FN detail::Ref<B> operator[](Index k) const {
    detail::check(detail::below(k, len), "purecuda: limb %lld is out of range for an element of %lld limbs\n", k, len);
    return detail::element(data + k * stride);
  }

  // get gathers the limbs into an E, which must be just as large as they are.
  template <class E> PURECUDA_FN E get() const {
    detail::Storage<E> out;
    match<E>();
#pragma unroll
    for (int k = 0; k < (int)(sizeof(E) / sizeof(B)); k++) {
      detail::Plain<B> limb = detail::element(data + k * stride);
      memcpy(reinterpret_cast<char*>(&out.value) + k * sizeof(B), &limb, sizeof(B));
    }
    return out.value;
  }

  // set scatters value over the limbs.
  template <class E> PURECUDA_FN void set(const E& value) const {
    match<E>();
#pragma unroll
    for (int k = 0; k < (int)(sizeof(E) / sizeof(B)); k++) {
      detail::Storage<B> limb;
      memcpy(&limb.value, reinterpret_cast<const char*>(&value) + k * sizeof(B), sizeof(B));
      data[k * stride] = limb.value;
    }
  }

  PURECUDA_FN detail::Iterator<Limbs> begin() const { return {*this, 0}; }
  PURECUDA_FN detail::Iterator<Limbs> end() const { return {*this, size()}; }

 private:
  template <class E> PURECUDA_FN void match() const {
    static_assert(sizeof(E) % sizeof(B) == 0, "an element is a whole number of limbs");
    constexpr Index n = sizeof(E) / sizeof(B);
    detail::check(n == len, "purecuda: a type of %lld limbs does not match an element of %lld limbs\n", n, len);
  }
};

// Planar is a matrix of elements of several limbs, stored as one plane per
// limb: Go's views.Planar. p(i, j)[k] is a limb; p(i, j).get<E>() is all of them.
template <class B> struct Planar {
  B* data;
  Index rows, cols, stride, plane_stride, limbs;

  PURECUDA_FN Index size() const { return rows * cols; }

  PURECUDA_FN Limbs<B> operator()(Index i, Index j) const {
    detail::check(detail::below(i, rows) && detail::below(j, cols),
                  "purecuda: index (%lld, %lld) is out of range for a %lldx%lld Planar\n", i, j, rows, cols);
    return {data + i + j * stride, limbs, plane_stride};
  }

  PURECUDA_FN Limbs<B> operator[](Index n) const {
    detail::check(detail::below(n, size()),
                  "purecuda: index %lld is out of range for a %lldx%lld Planar\n", n, rows, cols);
    return {data + (stride == rows ? n : n + n / rows * (stride - rows)), limbs, plane_stride};
  }

  // plane is limb k of every element.
  PURECUDA_FN Matrix<B> plane(Index k) const {
    detail::check(detail::below(k, limbs), "purecuda: plane %lld is out of range for a Planar of %lld limbs\n", k, limbs);
    return {data + k * plane_stride, rows, cols, stride};
  }

  PURECUDA_FN Planar range(Index row0, Index row1, Index col0, Index col1) const {
    detail::check(detail::within(row0, row1, rows) && detail::within(col0, col1, cols),
                  "purecuda: [%lld:%lld, %lld:%lld] is out of range for a %lldx%lld Planar\n",
                  row0, row1, col0, col1, rows, cols);
    return {data + row0 + col0 * stride, row1 - row0, col1 - col0, stride, plane_stride, limbs};
  }
  PURECUDA_FN Planar chunk(Index offset, Index n) const { return range(offset, offset + n, 0, cols); }
  PURECUDA_FN Planar col(Index j) const { return range(0, rows, j, j + 1); }

  PURECUDA_FN Planar<const B> read_only() const { return {data, rows, cols, stride, plane_stride, limbs}; }

  PURECUDA_FN detail::Iterator<Planar> begin() const { return {*this, 0}; }
  PURECUDA_FN detail::Iterator<Planar> end() const { return {*this, size()}; }
};

namespace detail {

// array_format is the message for a bad index into an array of that rank. One
// printf must write it all, or the lines of different threads would mix.
PURECUDA_FN const char* array_format(int rank) {
#define PURECUDA_FORMAT(shape) "purecuda: index %lld%s is out of range for a " shape " Array\n"
  switch (rank) {
    case 0: return PURECUDA_FORMAT("scalar");
    case 1: return PURECUDA_FORMAT("%lld-element");
    case 2: return PURECUDA_FORMAT("%lldx%lld");
    case 3: return PURECUDA_FORMAT("%lldx%lldx%lld");
    case 4: return PURECUDA_FORMAT("%lldx%lldx%lldx%lld");
    case 5: return PURECUDA_FORMAT("%lldx%lldx%lldx%lldx%lld");
    case 6: return PURECUDA_FORMAT("%lldx%lldx%lldx%lldx%lldx%lld");
    case 7: return PURECUDA_FORMAT("%lldx%lldx%lldx%lldx%lldx%lldx%lld");
    default: return PURECUDA_FORMAT("%lldx%lldx%lldx%lldx%lldx%lldx%lldx%lld");
  }
#undef PURECUDA_FORMAT
}

// fail_array reports index i on an axis, or a linear index if axis is max_rank.
template <class... Dims>
__device__ __noinline__ void fail_array(Index i, int axis, int rank, Dims... dims) {
  const char* axes = " on axis 0\0 on axis 1\0 on axis 2\0 on axis 3\0 on axis 4\0 on axis 5\0 on axis 6\0 on axis 7\0";
  printf(array_format(rank), i, axes + axis * sizeof(" on axis 0"), dims...);
  fail_assert();
}

}  // namespace detail

// Array has up to max_rank axes, each with its own stride: Go's views.Array.
// Axes past rank have dim 1 and stride 0.
//
// Its loops run over every axis and are unrolled, since a subscript that is
// not a constant would move the descriptor from registers to local memory.
template <class T> struct Array {
  T* data;
  int rank;
  Order order;
  Index dims[max_rank];
  Index strides[max_rank];

  PURECUDA_FN Index size() const {
    Index n = 1;
#pragma unroll
    for (int k = 0; k < max_rank; k++) n *= dims[k];
    return n;
  }

  PURECUDA_FN Index dim(int axis) const {
    detail::check(detail::below(axis, rank),
                  "purecuda: axis %lld is out of range for an Array of rank %lld\n", (Index)axis, (Index)rank);
    Index n = 0;
#pragma unroll
    for (int k = 0; k < max_rank; k++) n = k == axis ? dims[k] : n;
    return n;
  }

  template <class... Is> PURECUDA_FN detail::Ref<T> operator()(Is... is) const {
    constexpr int n = sizeof...(Is);
    static_assert(n <= max_rank, "an Array has at most 8 axes");
    detail::check(n == rank, "purecuda: %lld indices do not match an Array of rank %lld\n", (Index)n, (Index)rank);
    Index offset = 0;
    [[maybe_unused]] int axis = 0;
    ((offset += step(axis++, (Index)is)), ...);
    return detail::element(data + offset);
  }

  // The linear index follows the array's order, and skips the padding.
  PURECUDA_FN detail::Ref<T> operator[](Index n) const {
    check(detail::below(n, size()), n, max_rank);
    Index offset = 0;
#pragma unroll
    for (int k = 0; k < max_rank; k++) {
      Index count = order == ColMajor ? dims[k] : dims[max_rank - 1 - k];
      Index stride = order == ColMajor ? strides[k] : strides[max_rank - 1 - k];
      if (count == 1) continue;
      Index rest = n < count ? 0 : n / count;
      offset += (n - rest * count) * stride;
      n = rest;
    }
    return detail::element(data + offset);
  }

  // range keeps the indices [start, end) of one axis.
  PURECUDA_FN Array range(int axis, Index start, Index end) const {
    Index n = dim(axis);
    detail::check(detail::within(start, end, n), "purecuda: [%lld:%lld] is out of range for axis %lld, of %lld, of an Array\n",
                  start, end, (Index)axis, n);
    Array out = *this;
#pragma unroll
    for (int k = 0; k < max_rank; k++) {
      if (k != axis) continue;
      out.data += start * strides[k];
      out.dims[k] = end - start;
    }
    return out;
  }

  PURECUDA_FN Array<const T> read_only() const { return reinterpret<const T>(); }

  // reinterpret is the same bytes as elements of type U; it rescales the
  // fastest axis, whose elements must be adjacent.
  template <class U> PURECUDA_FN Array<detail::Like<T, U>> reinterpret() const {
    Array<detail::Like<T, U>> out{detail::recast<U>(data), rank, order, {}, {}};
    constexpr bool resized = sizeof(U) != sizeof(T);
    detail::check(!resized || rank > 0, "purecuda: reinterpret: an Array of rank %lld has no axis to rescale\n", (Index)rank);
    int fastest = order == ColMajor ? 0 : rank - 1;
#pragma unroll
    for (int k = 0; k < max_rank; k++) {
      if (resized && k == fastest) {
        detail::check(strides[k] == 1 || dims[k] <= 1,
                      "purecuda: reinterpret: the fastest axis of an Array has stride %lld, want 1\n", strides[k]);
        out.dims[k] = detail::rescale<U, T>(dims[k]);
        out.strides[k] = 1;
      } else {
        out.dims[k] = dims[k];
        out.strides[k] = detail::rescale<U, T>(resized && dims[k] <= 1 ? 0 : strides[k]);
      }
    }
    return out;
  }

  PURECUDA_FN detail::Iterator<Array> begin() const { return {*this, 0}; }
  PURECUDA_FN detail::Iterator<Array> end() const { return {*this, size()}; }

 private:
  PURECUDA_FN Index step(int axis, Index i) const {
    check(detail::below(i, dims[axis]), i, axis);
    return i * strides[axis];
  }

  PURECUDA_FN void check(bool ok, Index i, int axis) const {
    if constexpr (detail::checked) {
      if (!ok) {
        detail::fail_array(i, axis, rank, dims[0], dims[1], dims[2], dims[3], dims[4], dims[5], dims[6], dims[7]);
        detail::unreachable();
      }
    }
  }
};

namespace detail {

// Members spells out the sizes and alignments of a Tagged's member types where
// gen can read them: the debug information has nothing on parameter packs.
template <class T, class... Rest> union Members {
  Like<T, char> (*first)[sizeof(T)];
  char (*align)[alignof(T)];
  Members<Rest...> rest;
  static constexpr Index largest = size_of<T> > Members<Rest...>::largest ? size_of<T> : Members<Rest...>::largest;
};
template <class T> union Members<T> {
  Like<T, char> (*first)[sizeof(T)];
  char (*align)[alignof(T)];
  static constexpr Index largest = size_of<T>;
};

template <class T, class... Ts> __host__ __device__ constexpr int position() {
  static_assert((same<Plain<T>, Plain<Ts>> + ...) == 1, "T must be exactly one of the member types");
  int k = 0;
  (void)((same<Plain<T>, Plain<Ts>> || (k++, false)) || ...);
  return k;
}

}  // namespace detail

// Variant is one element of a Tagged.
template <class... Ts> struct Variant {
  using Byte = detail::If<(detail::is_const<Ts> && ...), const unsigned char, unsigned char>;

  Byte* value;
  Byte* tag_byte;

  // tag is the position in Ts of the type that the element holds.
  PURECUDA_FN int tag() const { return detail::element(tag_byte); }

  template <class T> PURECUDA_FN bool holds() const { return tag() == detail::position<T, Ts...>(); }

  // get is the element, which must hold a T.
  template <class T> PURECUDA_FN detail::Ref<detail::Like<Byte, T>> get() const {
    if constexpr (detail::checked) {
      detail::check(holds<T>(), "purecuda: an element of a Tagged holds member %lld, not member %lld\n",
                    (Index)tag(), (Index)detail::position<T, Ts...>());
    }
    return detail::element(detail::recast<T>(value));
  }

  // set stores a value and its tag.
  template <class T> PURECUDA_FN void set(const T& v) const {
    *detail::recast<T>(value) = v;
    *tag_byte = detail::position<T, Ts...>();
  }

  // visit calls f with the element, as the type that it holds.
  template <class F> PURECUDA_FN void visit(F&& f) const {
    int k = tag();
    detail::check(k < (int)sizeof...(Ts), "purecuda: tag %lld is out of range for a Tagged of %lld members\n",
                  (Index)k, (Index)sizeof...(Ts));
    (void)((k-- == 0 && (f(detail::element(detail::recast<Ts>(value))), true)) || ...);
  }
};

// Tagged is len elements that each hold one of the types Ts: Go's views.Tagged.
// Make every type const to take a read-only one.
template <class... Ts> struct Tagged {
  static_assert((detail::is_const<Ts> && ...) || !(detail::is_const<Ts> || ...),
                "either every member type is const or none is");
  using Byte = typename Variant<Ts...>::Byte;

  union {
    Byte* data;
    detail::Members<Ts...> members;  // never read
  };
  Byte* tags;
  Index len;
  int slot;   // bytes from one element to the next
  int kinds;  // number of member types

  PURECUDA_FN Index size() const { return len; }

  PURECUDA_FN Variant<Ts...> operator[](Index i) const {
    constexpr Index largest = detail::Members<Ts...>::largest;
    detail::check(kinds == sizeof...(Ts) && slot >= largest,
                  "purecuda: a Tagged of %lld members in %lld bytes does not match the kernel's %lld in %lld\n",
                  (Index)kinds, (Index)slot, (Index)sizeof...(Ts), largest);
    detail::check(detail::below(i, len), "purecuda: index %lld is out of range for a Tagged of %lld\n", i, len);
    return {data + i * slot, tags + i};
  }
  PURECUDA_FN Variant<Ts...> operator()(Index i) const { return (*this)[i]; }

  PURECUDA_FN Tagged range(Index start, Index end) const {
    detail::check(detail::within(start, end, len),
                  "purecuda: [%lld:%lld] is out of range for a Tagged of %lld\n", start, end, len);
    return {{data + start * slot}, tags + start, end - start, slot, kinds};
  }
  PURECUDA_FN Tagged chunk(Index offset, Index n) const { return range(offset, offset + n); }

  PURECUDA_FN Tagged<const Ts...> read_only() const { return {{data}, tags, len, slot, kinds}; }

  PURECUDA_FN detail::Iterator<Tagged> begin() const { return {*this, 0}; }
  PURECUDA_FN detail::Iterator<Tagged> end() const { return {*this, size()}; }
};

// The arrays below own their elements and have the methods of the view that
// view() returns. Declare one __shared__:
//
//   __shared__ SharedMatrix<float, 32, 32, 33> tile;
#define PURECUDA_FORWARD(name) \
  template <class... Is> PURECUDA_FN decltype(auto) name(Is... is) { return view().name(is...); }
#define PURECUDA_VIEW_METHODS                                                                \
  PURECUDA_FN T& operator[](Index n) { return view()[n]; }                                   \
  template <class U> PURECUDA_FN auto reinterpret() { return view().template reinterpret<U>(); } \
  PURECUDA_FORWARD(operator())                                                               \
  PURECUDA_FORWARD(size)                                                                     \
  PURECUDA_FORWARD(range)                                                                    \
  PURECUDA_FORWARD(read_only)                                                                \
  PURECUDA_FORWARD(begin)                                                                    \
  PURECUDA_FORWARD(end)

// SharedVector is a Vector of fixed length. Like the other shared arrays, it is
// aligned for reinterpretation as 16-byte elements.
template <class T, Index Len> struct alignas(16) alignas(T) SharedVector {
  static constexpr Index len = Len;
  T data[Len];

  PURECUDA_FN Vector<T> view() { return {data, Len}; }
  PURECUDA_VIEW_METHODS
  PURECUDA_FORWARD(chunk)
};

// SharedMatrix is a Matrix of fixed shape. An odd Stride keeps a warp that
// reads along a row out of bank conflicts.
template <class T, Index Rows, Index Cols, Index Stride = Rows> struct alignas(16) alignas(T) SharedMatrix {
  static_assert(Stride >= Rows, "the stride is at least the number of rows");
  static constexpr Index rows = Rows, cols = Cols, stride = Stride;
  T data[Stride * Cols];

  PURECUDA_FN Matrix<T> view() { return {data, Rows, Cols, Stride}; }
  PURECUDA_VIEW_METHODS
  PURECUDA_FORWARD(chunk)
  PURECUDA_FORWARD(col)
};

// SharedArray is a dense Array of fixed shape.
template <class T, Order O, Index... Dims> struct alignas(16) alignas(T) SharedArray {
  static_assert(sizeof...(Dims) >= 1 && sizeof...(Dims) <= max_rank, "a SharedArray has 1 to 8 axes");
  static constexpr int rank = sizeof...(Dims);
  static constexpr Order order = O;
  T data[(Dims * ...)];

  PURECUDA_FN Array<T> view() {
    Array<T> out{data, rank, O, {Dims...}, {}};
    Index stride = 1;
#pragma unroll
    for (int k = 0; k < max_rank; k++) {
      if (k >= rank) {
        out.dims[k] = 1;
        continue;
      }
      int axis = O == ColMajor ? k : rank - 1 - k;
      out.strides[axis] = stride;
      stride *= out.dims[axis];
    }
    return out;
  }
  PURECUDA_VIEW_METHODS
  PURECUDA_FORWARD(dim)
};

// dynamic_shared is the launch's LaunchConfig.SharedBytes, as elements of type T.
template <class T> PURECUDA_FN Vector<T> dynamic_shared() {
  extern __shared__ uint4 purecuda_dynamic_shared[];
  unsigned int bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return {detail::recast<T>(purecuda_dynamic_shared), bytes / detail::size_of<T>};
}

static_assert(sizeof(Vector<char>) == 16 && sizeof(Matrix<char>) == 32 && sizeof(PtrAndStride<char>) == 16 &&
                  sizeof(Wrapping<char>) == 24 && sizeof(Planar<char>) == 48 && sizeof(Array<char>) == 144 &&
                  sizeof(Tagged<char>) == 32,
              "the descriptors are laid out as package views writes them");

}  // namespace purecuda

#undef PURECUDA_VIEW_METHODS
#undef PURECUDA_FORWARD
#undef PURECUDA_FN

#endif  // PURECUDA_CUH
