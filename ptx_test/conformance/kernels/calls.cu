#include "common.cuh"

__device__ __noinline__ u32 fibonacci(u32 n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

// Every lane recurses to a depth of its own.
KERNEL recursion(u32* out) { out[thread_id()] = fibonacci(thread_id() % 11); }

// Each frame has a local array, which the next frame reads through a pointer.
__device__ __noinline__ u32 nest(const u32* outer, u32 depth) {
    u32 mine[4];
    for (u32 i = 0; i < 4; i++) mine[i] = outer[(i + depth) % 4] * 3 + i;
    return depth == 0 ? mine[0] : nest(mine, depth - 1) ^ mine[depth % 4];
}

KERNEL recursion_frames(const u32* in, u32* out) { out[thread_id()] = nest(in + 4 * thread_id(), thread_id() % 6); }

__device__ u32 plus(u32 a, u32 b) { return a + b; }
__device__ u32 times(u32 a, u32 b) { return a * b; }
__device__ u32 gcd(u32 a, u32 b) { return b == 0 ? a : gcd(b, a % b); }
__device__ u32 (*OPERATIONS[3])(u32, u32) = {plus, times, gcd};

KERNEL function_pointers(const u32* in, u32* out) {
    u32 a = in[2 * thread_id()], b = in[2 * thread_id() + 1];
    out[thread_id()] = OPERATIONS[a % 3](a % 1000, b % 1000);
}

struct Shape {
    __device__ virtual int area() const = 0;
};
struct Square : Shape {
    int side;
    __device__ Square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
};
struct Triangle : Shape {
    int base, height;
    __device__ Triangle(int base, int height) : base(base), height(height) {}
    __device__ int area() const override { return base * height / 2; }
};

__device__ __noinline__ int area_of(const Shape& s) { return s.area(); }

KERNEL virtual_calls(int* out) {
    int t = thread_id();
    out[t] = t % 3 ? area_of(Square(t)) : area_of(Triangle(t, -7));
}

// A bytecode machine: each lane takes its own way through the switch.
KERNEL switch_table(const u8* code, int len, u32* out) {
    u32 x = thread_id(), y = 1;
#pragma unroll 1
    for (int pc = 0; pc < len; pc++) {
        switch (code[thread_id() * len + pc] % 13) {
        case 0: x += y; break;
        case 1: y ^= x; break;
        case 2: x *= 0x9e3779b1; break;
        case 3: x = __brev(x); break;
        case 4: y += __popc(x);  // falls through
        case 5: x -= 77; break;
        case 6: x /= y | 1; break;
        case 7: pc += x & 1; break;
        case 8: y = __umulhi(x, y) + 3; break;
        case 9: x = (int)x >> y % 32; break;
        case 10: y = max(x, y); break;
        case 11: y += __clz(x); break;
        default: x = ~x;
        }
    }
    out[thread_id()] = x ^ y;
}

struct Mixed {
    signed char tag;
    double weight;
    short parts[3];
    bool odd;
};

__device__ __noinline__ Mixed advance(Mixed m, signed char step, float scale) {
    m.tag += step;
    m.weight *= scale;
    m.parts[m.odd] -= m.tag;
    m.odd = !m.odd;
    return m;
}

// Structs and narrow integers as arguments and results of a real call.
KERNEL struct_calls(i64* out) {
    int t = thread_id();
    Mixed m = {(signed char)(t * 5), t + 0.25, {1, -2, 3}, t % 2 == 1};
    for (int i = 0; i < t % 4; i++) m = advance(m, -t, -1.5f);
    out[t] = (i64)(m.weight * 1024) + m.tag * 1000000007ll + m.parts[0] * 65536 + m.parts[1] * m.parts[2] + m.odd;
}
