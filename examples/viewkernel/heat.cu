#include <purecuda.cuh>

using namespace purecuda;

// Material says how readily heat flows.
struct Material {
  float vertical;    // between rows
  float horizontal;  // between columns
};

// diffuse lets heat flow for one step. src has a border of one element around
// the part that dst receives.
__global__ void diffuse(Matrix<float> dst, Matrix<const float> src, Material material) {
  for (Index n : grid_stride(dst.size())) {
    Index i = n % dst.rows, j = n / dst.rows;
    Matrix<const float> patch = src.range(i, i + 3, j, j + 3);
    float here = patch(1, 1);
    dst(i, j) = here + material.vertical * (patch(0, 1) + patch(2, 1) - 2 * here) +
                material.horizontal * (patch(1, 0) + patch(1, 2) - 2 * here);
  }
}
