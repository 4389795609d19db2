// A stand-in for NVIDIA's driver with two GPUs, whose memory is the host's and whose work is done at once.
// It insists on the right context in every call, as the strictest real driver might.
//
// INIT is the result of cuInit, POOLS whether there are memory pools, and PEERS whether the GPUs reach each other.
// MAJOR is the compute capability, MIG says that the GPUs are MIG instances, and PAGING that managed memory moves on demand.
// The functions named fake_ are for the tests.
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifndef INIT
#define INIT 0
#endif
#ifndef POOLS
#define POOLS 1
#endif
#ifndef PEERS
#define PEERS 1
#endif
#ifndef MAJOR
#define MAJOR 7
#endif
#ifndef MIG
#define MIG 0
#endif
#ifndef PAGING
#define PAGING 1
#endif

typedef struct { void *ctx; int busy; } Owned; // a stream, an event or a module
typedef struct { void *ctx; char name[64]; } Function;

static char contexts[2];
static __thread void *current, *pushed[8];
static __thread int depth;
static int fault, peers_enabled;

#define NEED(context) do { if (fault) return fault; if (!current || current != (context)) return 201; } while (0)

// A busy stream stands for one with a long kernel. A call that would then hold up all streams counts as a stall.
static _Atomic int busy_streams, stalls, host_blocks, registered, links, internal_dependencies = 1;
void fake_set_busy(Owned *s, int busy) { busy_streams += busy - s->busy; s->busy = busy; }
int fake_stalls(void) { return stalls; }
int fake_host_blocks(void) { return host_blocks; }
int fake_registered(void) { return registered; }
int fake_links(void) { return links; }
int fake_internal_dependencies(void) { return internal_dependencies; }
void fake_set_fault(int code) { fault = code; }

// While another thread captures in the global mode, a restricted call fails and spoils that capture.
static _Atomic int capturing, spoilt;
static __thread int mode;
void fake_begin_global_capture(void) { capturing = 1; }
int fake_end_global_capture(void) { capturing = 0; return spoilt; }
int fake_thread_mode(void) { return mode; }
int cuThreadExchangeStreamCaptureMode(int *other) { int before = mode; mode = *other; *other = before; return 0; }
#define RESTRICTED do { if (capturing && mode != 2) return spoilt = 900; } while (0)

static int make(Owned **out) {
    NEED(current);
    *out = calloc(1, sizeof **out);
    (*out)->ctx = current;
    return 0;
}
static int use(Owned *o) { NEED(o->ctx); return 0; }
static int destroy(Owned *o) { NEED(o->ctx); free(o); return 0; }

int cuInit(unsigned flags) { return INIT; }
int cuDriverGetVersion(int *v) { *v = 12020; return 0; }
int cuGetErrorString(int code, const char **text) { *text = "the fake's words"; return 0; }
int cuDeviceGetCount(int *n) { *n = 2; return 0; }
int cuDeviceGet(int *d, int ordinal) { *d = ordinal; return 0; }
int cuDeviceGetName(char *name, int room, int d) { snprintf(name, room, "Fake GPU %d", d); return 0; }
int cuDeviceGetUuid(char *uuid, int d) { for (int i = 0; i < 16; i++) uuid[i] = i; return 0; }
int cuDeviceGetUuid_v2(char *uuid, int d) { for (int i = 0; i < 16; i++) uuid[i] = i + 16 * MIG; return 0; }
int cuDeviceTotalMem(unsigned *bytes, int d) { abort(); }
int cuDeviceTotalMem_v2(size_t *bytes, int d) { *bytes = 8ull << 30; return 0; }
int cuDeviceCanAccessPeer(int *can, int d, int peer) { *can = PEERS; return 0; }
int cuDeviceGetAttribute(int *value, int attribute, int d) {
    switch (attribute) {
    case 5: *value = INT32_MAX; break; // the largest grid
    case 11: *value = 4096; break;  // the largest pitch
    case 75: *value = MAJOR; break; // the compute capability
    case 76: *value = 5; break;
    case 89: *value = PAGING; break;
    case 115: *value = POOLS; break;
    case 120: return 1;             // clusters are unknown
    default: *value = 1024;
    }
    return 0;
}

int cuDevicePrimaryCtxRetain(void **ctx, int d) { *ctx = &contexts[d]; return 0; }
int cuCtxGetCurrent(void **ctx) { *ctx = current; return 0; }
int cuCtxSetCurrent(void *ctx) { current = ctx; return 0; }
int cuCtxPushCurrent_v2(void *ctx) { pushed[depth++] = current; current = ctx; return 0; }
int cuCtxPopCurrent_v2(void **ctx) { current = pushed[--depth]; return 0; }
int cuCtxEnablePeerAccess(void *peer, unsigned flags) { NEED(current); return peers_enabled++ ? 704 : 0; }

int cuStreamCreateWithPriority(Owned **s, unsigned flags, int priority) { return flags == 1 && priority <= 0 ? make(s) : 1; }
int cuStreamSynchronize(Owned *s) { RESTRICTED; return use(s); }
int cuStreamQuery(Owned *s) { RESTRICTED; NEED(s->ctx); return s->busy ? 600 : 0; }
int cuStreamGetCaptureInfo_v2(Owned *s, int *status, uint64_t *id, void **graph, void *nodes, size_t *n) { *status = 0; return use(s); }
int cuStreamWaitEvent(Owned *s, Owned *e, unsigned flags) { return use(s); }
int cuStreamDestroy_v2(Owned *s) { return destroy(s); }
int cuLaunchHostFunc(Owned *s, void *(*f)(void *), void *data) { // on a thread of the driver's, as a real one does
    NEED(s->ctx);
    pthread_t thread;
    return pthread_create(&thread, 0, f, data) || pthread_join(thread, 0);
}
int cuEventCreate(Owned **e, unsigned flags) { return make(e); }
int cuEventRecord(Owned *e, Owned *s) { return e->ctx == s->ctx ? use(s) : 400; }
int cuEventQuery(Owned *e) { RESTRICTED; return use(e); }
int cuEventSynchronize(Owned *e) { RESTRICTED; return use(e); }
int cuEventElapsedTime(float *millis, Owned *from, Owned *to) { *millis = 1.5; return use(to); }
int cuEventDestroy_v2(Owned *e) { return destroy(e); }

// Pages that are never touched cost nothing, so gigabytes can be had. The size is kept a page before the memory.
int cuMemAlloc(unsigned *p, unsigned size) { abort(); }
int cuMemAlloc_v2(char **p, size_t size) {
    RESTRICTED;
    NEED(current);
    char *base = mmap(0, size + 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED) return 2;
    *(size_t *)base = size + 4096;
    *p = base + 4096;
    return 0;
}
static int unmap(char *p) { RESTRICTED; NEED(current); return munmap(p - 4096, *(size_t *)(p - 4096)) ? 1 : 0; }
int cuMemFree_v2(char *p) { stalls += busy_streams > 0; return unmap(p); }
int cuMemAllocManaged(char **p, size_t size, unsigned flags) { return cuMemAlloc_v2(p, size); }
int cuMemGetInfo_v2(size_t *free, size_t *total) { NEED(current); *free = *total = 8ull << 30; return 0; }
int cuMemHostAlloc(char **p, size_t size, unsigned flags) { host_blocks++; return cuMemAlloc_v2(p, size); }
int cuMemHostRegister_v2(char *p, size_t size, unsigned flags) { RESTRICTED; NEED(current); registered++; return 0; }
int cuMemHostUnregister(char *p) { RESTRICTED; NEED(current); stalls += busy_streams > 0; registered--; return 0; }
int cuMemFreeHost(char *p) { host_blocks--; return cuMemFree_v2(p); }
int cuMemHostGetDevicePointer_v2(void **d, void *p, unsigned flags) { NEED(current); *d = p; return 0; }
#if POOLS
int cuMemPoolCreate(Owned **pool, void *props) { return make(pool); }
int cuMemPoolSetAttribute(Owned *pool, int attribute, int *value) { if (attribute == 3) internal_dependencies = *value; return use(pool); }
int cuMemPoolGetAttribute(Owned *pool, int attribute, uint64_t *value) { *value = 0; return use(pool); }
int cuMemPoolSetAccess(Owned *pool, void *access, size_t n) { NEED(current); return 0; }
int cuMemPoolTrimTo(Owned *pool, size_t keep) { return use(pool); }
int cuMemAllocFromPoolAsync(char **p, size_t size, Owned *pool, Owned *s) { NEED(s->ctx); NEED(pool->ctx); return cuMemAlloc_v2(p, size); }
int cuMemFreeAsync(char *p, Owned *s) { NEED(s->ctx); return unmap(p); }
#endif

int cuMemsetD8Async(char *p, unsigned char value, size_t n, Owned *s) {
    NEED(s->ctx);
    if (value || n < 1ull << 32) memset(p, value, n); // so much is new, and zero already
    return 0;
}
int cuMemcpyAsync(char *dst, char *src, size_t n, Owned *s) { NEED(s->ctx); memcpy(dst, src, n); return 0; }

typedef struct { size_t x, y; int type; char *host, *device; void *array; size_t pitch; } Side;
typedef struct { Side src, dst; size_t width, height; } Copy2D;
static char *start(Side *s) { return s->type == 1 ? s->host : s->device; }
int cuMemcpy2DAsync_v2(Copy2D *c, Owned *s) {
    NEED(s->ctx);
    if (c->src.pitch > 4096 || c->dst.pitch > 4096) return 1;
    for (size_t i = 0; i < c->height; i++) memcpy(start(&c->dst) + i * c->dst.pitch, start(&c->src) + i * c->src.pitch, c->width);
    return 0;
}

int cuModuleLoadDataEx(Owned **m, const char *image, unsigned n, int *options, void **values) {
    if (strstr(image, ".version 8.7")) return 222;
    if (!strstr(image, "bogus")) return make(m);
    for (unsigned i = 0; i < n; i++)
        if (options[i] == 5) strcpy(values[i], "line 5; error: bogus\nfatal: gave up\n");
    return 218;
}
// The linker's cubin is a copy of its one input.
int cuLinkCreate_v2(unsigned n, int *options, void **values, char ***link) { NEED(current); *link = calloc(1, sizeof **link); return 0; }
int cuLinkAddData_v2(char **link, int type, char *data, size_t size, char *name, unsigned n, int *options, void **values) {
    if (strstr(data, "bogus")) return 218;
    *link = strdup(data);
    return 0;
}
int cuLinkComplete(char **link, char **cubin, size_t *size) { links++; *cubin = *link; *size = strlen(*link) + 1; return 0; }
int cuLinkDestroy(char **link) { free(*link); free(link); return 0; }
int cuModuleUnload(Owned *m) { return destroy(m); }
int cuModuleGetFunction(Function **f, Owned *m, const char *name) {
    NEED(m->ctx);
    *f = calloc(1, sizeof **f);
    (*f)->ctx = m->ctx;
    snprintf((*f)->name, sizeof (*f)->name, "%s", name);
    return 0;
}
int cuFuncGetAttribute(int *value, int attribute, Function *f) { NEED(f->ctx); *value = attribute == 0 ? 1024 : 0; return 0; }

int cuLaunchKernel(Function *f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, Owned *s, void **params, void **extra) {
    NEED(s->ctx);
    if (f->ctx != s->ctx) return 400;
    if (!strcmp(f->name, "poke")) fault = 700;
    if (strcmp(f->name, "saxpy")) return 0;
    float a = *(float *)params[1], *x = *(float **)params[2], *y = *(float **)params[3];
    for (size_t i = 0; i < *(int *)params[0] && i < (size_t)gx * gy * gz * bx * by * bz; i++) y[i] += a * x[i];
    return 0;
}
