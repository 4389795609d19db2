// A stand-in for a profiler's library, which logs the calls that it gets.
// Compiled with -DREAL_HEADER and the toolkit's include folder, it takes the types and constants from NVTX's header.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef REAL_HEADER
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#else
typedef void (*NvtxFunctionPointer)(void);
typedef NvtxFunctionPointer **NvtxFunctionTable;
typedef const void *(*NvtxGetExportTableFunc_t)(uint32_t);
typedef struct {
	size_t struct_size;
	int (*GetModuleFunctionTable)(int, NvtxFunctionTable *, unsigned *);
} NvtxExportTableCallbacks;
typedef struct {
	size_t struct_size;
	uint32_t version, reserved0;
	void (*SetInjectionNvtxVersion)(uint32_t);
} NvtxExportTableVersionInfo;
enum { NVTX_VERSION = 3, NVTX_ETID_CALLBACKS = 1, NVTX_ETID_RESERVED0, NVTX_ETID_VERSIONINFO, NVTX_CB_MODULE_CORE = 1, NVTX_CB_MODULE_SIZE = 7 };
enum { NVTX_CBID_CORE_MarkA = 2, NVTX_CBID_CORE_RangeStartA = 5, NVTX_CBID_CORE_RangeEnd = 7, NVTX_CBID_CORE_RangePushA = 9, NVTX_CBID_CORE_RangePop = 11 };
enum { NVTX_CBID_CORE_SIZE = 16, NVTX_CBID_CUDA_SIZE = 9, NVTX_CBID_OPENCL_SIZE = 15, NVTX_CBID_CUDART_SIZE = 7, NVTX_CBID_CORE2_SIZE = 16, NVTX_CBID_SYNC_SIZE = 7 };
#endif

static char text[4096];
static uint64_t ranges;
static __thread int depth;

#define SAY(...) snprintf(text + strlen(text), sizeof text - strlen(text), __VA_ARGS__)

const char *fakeLog(void) { return text; }

static void mark(const char *name) { SAY("mark %s at depth %d\n", name, depth); }
static uint64_t start(const char *name) { return SAY("start %s\n", name), ranges++ << 32; }
static void end(uint64_t id) { SAY("end %d\n", (int)(id >> 32)); }
static int push(const char *name) { return SAY("push %s\n", name), depth++; }
static int pop(void) { return SAY("pop to depth %d\n", depth - 1), --depth; }

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get) {
	const NvtxExportTableCallbacks *callbacks = get(NVTX_ETID_CALLBACKS);
	const NvtxExportTableVersionInfo *info = get(NVTX_ETID_VERSIONINFO);
	if (get(NVTX_ETID_RESERVED0) || callbacks->struct_size != sizeof *callbacks || info->struct_size != sizeof *info || info->version != NVTX_VERSION)
		return 0;
	info->SetInjectionNvtxVersion(NVTX_VERSION);

	const unsigned sizes[] = {0, NVTX_CBID_CORE_SIZE, NVTX_CBID_CUDA_SIZE, NVTX_CBID_OPENCL_SIZE, NVTX_CBID_CUDART_SIZE, NVTX_CBID_CORE2_SIZE, NVTX_CBID_SYNC_SIZE};
	NvtxFunctionTable table;
	unsigned size;
	for (int module = NVTX_CB_MODULE_SIZE - 1; module >= NVTX_CB_MODULE_CORE; module--) {
		if (!callbacks->GetModuleFunctionTable(module, &table, &size) || size != sizes[module])
			return 0;
		for (unsigned i = 1; i < size; i++)
			*table[i] = NULL;
	}
	if (callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_SIZE, NULL, NULL))
		return 0;
#ifndef SILENT
	*table[NVTX_CBID_CORE_MarkA] = (NvtxFunctionPointer)mark;
	*table[NVTX_CBID_CORE_RangeStartA] = (NvtxFunctionPointer)start;
	*table[NVTX_CBID_CORE_RangeEnd] = (NvtxFunctionPointer)end;
	*table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
	*table[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
#endif
#ifdef DECLINES
	return 0;
#endif
	return 1;
}
