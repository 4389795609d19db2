// A library with a few of the driver's signatures. Each function succeeds only if it gets
// the arguments that abi_test.go passes.
#include <stddef.h>

typedef struct { char reserved[64]; } handle;
typedef struct { int type, id; } location;
typedef unsigned long long deviceptr;

static int intact(const handle *h) {
	for (int i = 0; i < 64; i++)
		if (h->reserved[i] != i + 1) return 0;
	return 1;
}

int cuInit(unsigned flags) { return 0; }

int cuMemAlloc_v2(deviceptr *out, size_t size) {
	*out = size + 1;
	return 0;
}

int cuParamSetf(void *f, int offset, float value) {
	return !(f == (void *)1 && offset == -2 && value == 3.5f);
}

int cuTexRefSetMipmapLevelClamp(void *ref, float low, float high) {
	return !(ref == (void *)1 && low == -0.25f && high == 8.5f);
}

int cuMemAdvise_v2(deviceptr p, size_t count, int advice, location where) {
	return !(p == 1 && count == 2 && advice == 3 && where.type == 2 && where.id == -1);
}

int cuMemPrefetchAsync_v2(deviceptr p, size_t count, location where, unsigned flags, void *stream) {
	return !(p == 1 && count == 2 && where.type == 1 && where.id == 7 && flags == 4 && stream == (void *)5);
}

int cuIpcOpenMemHandle_v2(deviceptr *out, handle h, unsigned flags) {
	*out = 9;
	return !(intact(&h) && flags == 1);
}

int cuIpcOpenEventHandle(void **out, handle h) {
	*out = (void *)8;
	return !intact(&h);
}

int cuLaunchHostFunc(void *stream, void (*fn)(void *), void *data) {
	fn(data);
	return 0;
}

int cuLaunchKernel(void *f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, void *stream, void **params, void **extra) {
	return !(f == (void *)1 && gx == 2 && gy == 3 && gz == 4 && bx == 5 && by == 6 && bz == 7 &&
	         shared == 0xffffffff && stream == (void *)9 && *(int *)params[0] == 10 && !extra);
}
