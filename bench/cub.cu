// Times CUB on the cases of package algo, by the method of purecuda bench.
//
// Usage: cub CASES.csv > cub.csv
//
// A case that CUB has no call for, or that this file has no instance for, is left out.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cub/cub.cuh>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

using Case = std::map<std::string, std::string>;
// A Call asks for the size of its scratch memory if that is null, as CUB's functions do.
using Call = std::function<cudaError_t(void* scratch, size_t& size)>;

void must(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

// Memory frees what a case has allocated.
struct Memory {
  std::vector<void*> all;
  ~Memory() {
    for (void* p : all) cudaFree(p);
  }
  template <class T>
  T* make(size_t n) {
    must(cudaMalloc(&all.emplace_back(), n * sizeof(T) + 1));
    return static_cast<T*>(all.back());
  }
};

enum class Data { random, sorted, equal };

// fraction returns element i of n as a fraction of 2^64.
__device__ uint64_t fraction(Data data, size_t i, size_t n) {
  if (data == Data::sorted) return UINT64_MAX / n * i;
  uint64_t x = data == Data::equal ? 1 : i + 1;
  for (int round = 0; round < 3; round++) x = (x ^ x >> 32) * 0xD6E8FEB86659FD93;
  return x;
}

template <class T>
__global__ void generate(T* x, size_t n, Data data) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i >= n) return;
  uint64_t f = fraction(data, i, n);
  x[i] = std::is_floating_point_v<T> ? T((f >> 40) * 0x1p-24) : T(f >> (64 - 8 * sizeof(T)));
}

__global__ void generateFlags(bool* keep, size_t n, int percent) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n) keep[i] = fraction(Data::random, n + i, n) % 100 < percent;
}

// The product of two elements of the BabyBear field, in Montgomery form.
struct BabyBearProduct {
  __device__ uint32_t operator()(uint32_t a, uint32_t b) const {
    const uint32_t modulus = 0x78000001;
    uint64_t wide = uint64_t(a) * b;
    wide += uint64_t(uint32_t(wide) * (modulus - 2)) * modulus;
    uint32_t high = wide >> 32;
    return min(high, high - modulus);
  }
};

struct ColumnStart {
  int rows;
  __host__ __device__ int operator()(int column) const { return column * rows; }
};

struct ColumnOf {
  int rows;
  __host__ __device__ int operator()(int i) const { return i / rows; }
};

#define CUB(function, ...) [=](void* scratch, size_t& size) { return cub::function(scratch, size, __VA_ARGS__); }

// Counts are 32 bits wide, with which CUB is fastest.
template <class T>
Call prepare(Case& c, Memory& memory) {
  const int rows = std::stoi(c["rows"]), cols = std::stoi(c["cols"]), n = rows * cols, a = atoi(c["a"].c_str());
  const std::string op = c["op"], with = c["with"];
  const int blocks = n / 256 + 1;
  T *src = memory.make<T>(n), *dst = memory.make<T>(n);
  int64_t* count = memory.make<int64_t>(1);
  generate<<<blocks, 256>>>(src, n, c["data"] == "sorted" ? Data::sorted : c["data"] == "equal" ? Data::equal : Data::random);
  const thrust::counting_iterator<int> indices(0);

  if constexpr (std::is_same_v<T, float>) {
    auto starts = thrust::make_transform_iterator(indices, ColumnStart{rows});
    auto columns = thrust::make_transform_iterator(indices, ColumnOf{rows});
    if (op == "reduce" && with == "sum" && cols > 1) return CUB(DeviceSegmentedReduce::Sum, src, dst, cols, starts, starts + 1);
    if (op == "scan" && with == "sum" && cols > 1) return CUB(DeviceScan::InclusiveSumByKey, columns, src, dst, n);
  }
  if (cols > 1) return nullptr;
  if constexpr (std::is_same_v<T, float>) {
    if (op == "reduce" && with == "sum") return CUB(DeviceReduce::Sum, src, dst, n);
    if (op == "argmax") return CUB(DeviceReduce::ArgMax, src, dst, count, n);
    if (op == "histogram") {
      int* counts = memory.make<int>(a);
      return CUB(DeviceHistogram::HistogramEven, src, counts, a + 1, 0.0f, 1.0f, n);
    }
  }
  if constexpr (std::is_same_v<T, uint32_t>) {
    if (op == "reduce" && with == "babybear") return CUB(DeviceReduce::Reduce, src, dst, n, BabyBearProduct{}, 0x0FFFFFFEu);
    if (op == "scan" && with == "babybear") return CUB(DeviceScan::InclusiveScan, src, dst, BabyBearProduct{}, n);
    if (op == "scanexclusive" && with == "sum") return CUB(DeviceScan::ExclusiveSum, src, dst, n);
    if (op == "sortpairs") {
      T *values = memory.make<T>(n), *dstValues = memory.make<T>(n);
      generate<<<blocks, 256>>>(values, n, Data::sorted);
      return CUB(DeviceRadixSort::SortPairs, src, dst, values, dstValues, n);
    }
  }
  if constexpr (std::is_same_v<T, uint8_t>) {
    if (op == "reduce" && with == "max") return CUB(DeviceReduce::Max, src, dst, n);
    if (op == "histogram") {
      int* counts = memory.make<int>(a);
      return CUB(DeviceHistogram::HistogramEven, src, counts, a + 1, 0, 256, n);
    }
  } else {
    if (op == "sort") return CUB(DeviceRadixSort::SortKeys, src, dst, n);
    if constexpr (!std::is_same_v<T, uint32_t>) {
      if (op == "scan" && with == "sum") return CUB(DeviceScan::InclusiveSum, src, dst, n);
    }
    if constexpr (std::is_integral_v<T>) {
      if (op == "compact") {
        bool* keep = memory.make<bool>(n);
        generateFlags<<<blocks, 256>>>(keep, n, a);
        return CUB(DeviceSelect::Flagged, src, keep, dst, count, n);
      }
    }
  }
  return nullptr;
}

// micros returns the median of 5 rounds of 10 calls, after 2 calls. The scratch memory is allocated beforehand.
double micros(const Call& call, Memory& memory) {
  size_t size = 0;
  must(call(nullptr, size));
  char* scratch = memory.make<char>(size);
  auto round = [&](int calls) {
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; i++) must(call(scratch, size));
    must(cudaStreamSynchronize(nullptr));
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / calls;
  };
  round(2);
  std::vector<double> times(5);
  std::generate(times.begin(), times.end(), [&] { return round(10); });
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

std::vector<std::string> cells(const std::string& line) {
  std::vector<std::string> all;
  std::istringstream text(line);
  for (std::string cell; std::getline(text, cell, ',');) all.push_back(cell);
  return all;
}

int main(int argc, char** argv) {
  std::ifstream file(argc == 2 ? argv[1] : "");
  std::string line;
  if (!std::getline(file, line)) {
    std::cerr << "usage: cub CASES.csv, a file from purecuda bench -list\n";
    return 2;
  }
  const std::map<std::string, Call (*)(Case&, Memory&)> types = {
      {"uint8", prepare<uint8_t>}, {"uint32", prepare<uint32_t>}, {"uint64", prepare<uint64_t>}, {"float32", prepare<float>}};
  const auto header = cells(line);
  puts("name,cub");
  while (std::getline(file, line)) {
    Case c;
    size_t column = 0;
    for (const auto& cell : cells(line)) c[header.at(column++)] = cell;
    auto type = types.find(c["elem"]);
    if (type == types.end()) continue;
    Memory memory;
    if (Call call = type->second(c, memory)) printf("%s,%.1f\n", c["name"].c_str(), micros(call, memory));
  }
}
