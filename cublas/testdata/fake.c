// A stand-in for cuBLAS. It computes nothing: it logs its calls, and fails or blocks on request.
// internal/native/testdata/facts.sh compiles it after the real header, which so checks the prototypes.
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef CUBLAS_API_H_
typedef struct cublasContext *cublasHandle_t;
typedef void *cudaStream_t;
typedef int cublasStatus_t, cublasOperation_t, cublasComputeType_t, cublasGemmAlgo_t, cudaDataType, libraryPropertyType;
typedef int cublasPointerMode_t, cublasMath_t, cublasAtomicsMode_t;
#endif

struct cublasContext {
	atomic_int busy;
	void *stream, *workspace;
	size_t bytes;
	int pointerMode, mathMode, atomicsMode, smCount;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char text[1 << 16], taken[sizeof text];
static atomic_int handles, bindings, clashes, blocked, createStatus, gemmStatus;
static void *_Atomic blockedStream;

static void say(const char *format, ...) {
	va_list args;
	va_start(args, format);
	pthread_mutex_lock(&lock);
	size_t n = strlen(text);
	vsnprintf(text + n, sizeof text - n, format, args);
	pthread_mutex_unlock(&lock);
	va_end(args);
}

// fakeLog returns the products since it was last called.
const char *fakeLog(void) {
	strcpy(taken, text);
	text[0] = 0;
	return taken;
}

int fakeHandles(void) { return handles; }
int fakeBindings(void) { return bindings; }
int fakeClashes(void) { return clashes; }
int fakeBlocked(void) { return blocked; }
void fakeBlock(void *stream) { blockedStream = stream; }
void fakeFail(int create, int gemm) { createStatus = create, gemmStatus = gemm; }
void *fakeStream(cublasHandle_t h) { return h->stream; }
size_t fakeWorkspaceBytes(cublasHandle_t h) { return h->bytes; }

cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value) {
	*value = (int[]){MAJOR, 4, 5}[type];
	return 0;
}

cublasStatus_t cublasCreate_v2(cublasHandle_t *h) {
	if (createStatus)
		return createStatus;
	handles++;
	*h = calloc(1, sizeof **h);
	return 0;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t h, cudaStream_t stream) {
	bindings++;
	h->stream = stream, h->workspace = NULL, h->bytes = 0;
	return 0;
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t h, void *workspace, size_t bytes) {
	h->workspace = workspace, h->bytes = bytes;
	return (size_t)workspace % 256 ? 7 : 0;
}

cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t h, cublasPointerMode_t mode) { return h->pointerMode = mode, 0; }
cublasStatus_t cublasSetMathMode(cublasHandle_t h, cublasMath_t mode) { return h->mathMode = mode, 0; }
cublasStatus_t cublasSetAtomicsMode(cublasHandle_t h, cublasAtomicsMode_t mode) { return h->atomicsMode = mode, 0; }
#ifndef INCOMPLETE
cublasStatus_t cublasSetSmCountTarget(cublasHandle_t h, int count) { return h->smCount = count, 0; }
#endif

static void sayScalar(const char *name, const void *p, int type) {
	const float *f = p;
	const double *d = p;
	switch (type) {
	case 1: say(" %s=%g", name, d[0]); break;
	case 4: say(" %s=%g%+gi", name, f[0], f[1]); break;
	case 5: say(" %s=%g%+gi", name, d[0], d[1]); break;
	case 10: say(" %s=%d", name, *(const int *)p); break;
	default: say(" %s=%g", name, f[0]);
	}
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t h, cublasOperation_t opA, cublasOperation_t opB, int m, int n, int k,
		const void *alpha, const void *a, cudaDataType typeA, int lda, long long strideA,
		const void *b, cudaDataType typeB, int ldb, long long strideB,
		const void *beta, void *c, cudaDataType typeC, int ldc, long long strideC,
		int batch, cublasComputeType_t compute, cublasGemmAlgo_t algo) {
	if (h->busy++)
		clashes++;
	for (blocked++; h->stream == blockedStream;)
		usleep(100);
	blocked--;
	say("%dx m=%d n=%d k=%d", batch, m, n, k);
	sayScalar("alpha", alpha, typeC);
	sayScalar("beta", beta, typeC);
	say(" a=%p,op%d,type%d,%d,%lld b=%p,op%d,type%d,%d,%lld c=%p,type%d,%d,%lld compute=%d algo=%d",
		a, opA, typeA, lda, strideA, b, opB, typeB, ldb, strideB, c, typeC, ldc, strideC, compute, algo);
	say(" | modes=%d,%d,%d,%d stream=%p bytes=%zu | %p\n", h->pointerMode, h->mathMode, h->atomicsMode, h->smCount, h->stream, h->bytes, h->workspace);
	h->busy--;
	return gemmStatus;
}

cublasStatus_t cublasGemmEx(cublasHandle_t h, cublasOperation_t opA, cublasOperation_t opB, int m, int n, int k,
		const void *alpha, const void *a, cudaDataType typeA, int lda, const void *b, cudaDataType typeB, int ldb,
		const void *beta, void *c, cudaDataType typeC, int ldc, cublasComputeType_t compute, cublasGemmAlgo_t algo) {
	return cublasGemmStridedBatchedEx(h, opA, opB, m, n, k, alpha, a, typeA, lda, 0, b, typeB, ldb, 0, beta, c, typeC, ldc, 0, 1, compute, algo);
}
