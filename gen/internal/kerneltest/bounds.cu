// A kernel that breaks each of the device header's checks.
#include <purecuda.cuh>

using namespace purecuda;

enum class Misuse {
  None,
  VectorIndex, VectorRange, RaggedCast, MisalignedCast,
  MatrixIndex, MatrixLinear, MatrixColumn, MatrixRange,
  StrideIndex, StrideShape, EmptyWrapping,
  ArrayIndex, ArrayLinear, ArrayRank, ArrayAxis, ArrayRange,
  PlanarIndex, PlanarLinear, PlanarRange, Plane, Limb, LimbCount,
  TaggedIndex, TaggedRange, TaggedMember,
  SharedIndex,
};

// attempt reads from views of v's first 24 elements, in a way that i makes wrong.
extern "C" __global__ void attempt(Misuse how, Index i, Vector<int> v, int* out) {
  __shared__ SharedMatrix<int, 2, 3> tile;
  Matrix<int> m{v.data, 3, 4, 5};
  Array<int> a{v.data, 3, RowMajor, {2, 3, 4, 1, 1, 1, 1, 1}, {12, 4, 1}};
  Planar<int> p{v.data, 2, 3, 2, 6, 4};
  auto bytes = v.reinterpret<unsigned char>();
  Tagged<int, float> t{{bytes.data}, bytes.data + 20, 5, 4, 2};
  switch (how) {
    case Misuse::None: *out = v[i]; break;
    case Misuse::VectorIndex: *out = v.read_only()[i]; break;
    case Misuse::VectorRange: *out = v.range(2, i).len; break;
    case Misuse::RaggedCast: *out = v.range(0, i).reinterpret<int2>().len; break;
    case Misuse::MisalignedCast: *out = v.chunk(i, 2).reinterpret<int2>().len; break;
    case Misuse::MatrixIndex: *out = m(i, 1); break;
    case Misuse::MatrixLinear: *out = m[i]; break;
    case Misuse::MatrixColumn: *out = m.col(i).len; break;
    case Misuse::MatrixRange: *out = m.range(0, 1, 2, i).cols; break;
    case Misuse::StrideIndex: *out = PtrAndStride<int>{v.data, 5}(i, 0); break;
    case Misuse::StrideShape: *out = PtrAndStride<int>{v.data, 5}.matrix(i, 2).rows; break;
    case Misuse::EmptyWrapping: *out = Wrapping<int>{v.data, 5, (unsigned)i, 2}(1, 1); break;
    case Misuse::ArrayIndex: *out = a(1, i, 0); break;
    case Misuse::ArrayLinear: *out = a[i]; break;
    case Misuse::ArrayRank: *out = a(i, i); break;
    case Misuse::ArrayAxis: *out = a.dim(i); break;
    case Misuse::ArrayRange: *out = a.range(2, 1, i).size(); break;
    case Misuse::PlanarIndex: *out = p(0, i)[0]; break;
    case Misuse::PlanarLinear: *out = p[i][0]; break;
    case Misuse::PlanarRange: *out = p.chunk(1, i).rows; break;
    case Misuse::Plane: *out = p.plane(i)[0]; break;
    case Misuse::Limb: *out = p[0][i]; break;
    case Misuse::LimbCount: *out = p[i].get<int2>().x; break;
    case Misuse::TaggedIndex: *out = t[i].tag(); break;
    case Misuse::TaggedRange: *out = t.range(i, 1).len; break;
    case Misuse::TaggedMember: *out = t[i].get<float>(); break;
    case Misuse::SharedIndex: *out = tile(1, i); break;
  }
}
