// Prints what the Go code assumes of nccl.h, and does not compile unless the functions have the assumed types.
#include <nccl.h>
#include <stddef.h>
#include <stdio.h>

#define TYPE(name, result, ...) \
  _Static_assert(__builtin_types_compatible_p(__typeof__(name), result(__VA_ARGS__)), #name " has another type")
#define CALL(name, ...) TYPE(name, ncclResult_t, __VA_ARGS__)
#define WORK(name, ...) CALL(name, __VA_ARGS__, ncclComm_t, cudaStream_t)

TYPE(ncclGetErrorString, const char*, ncclResult_t);
TYPE(ncclGetLastError, const char*, ncclComm_t);
CALL(ncclGetVersion, int*);
CALL(ncclGetUniqueId, ncclUniqueId*);
CALL(ncclCommInitRankConfig, ncclComm_t*, int, ncclUniqueId, int, ncclConfig_t*);
CALL(ncclCommSplit, ncclComm_t, int, int, ncclComm_t*, ncclConfig_t*);
CALL(ncclCommGetAsyncError, ncclComm_t, ncclResult_t*);
CALL(ncclCommCount, ncclComm_t, int*);
CALL(ncclCommAbort, ncclComm_t);
CALL(ncclCommDestroy, ncclComm_t);
CALL(ncclGroupStart, void);
CALL(ncclGroupEnd, void);
WORK(ncclAllReduce, const void*, void*, size_t, ncclDataType_t, ncclRedOp_t);
WORK(ncclReduce, const void*, void*, size_t, ncclDataType_t, ncclRedOp_t, int);
WORK(ncclReduceScatter, const void*, void*, size_t, ncclDataType_t, ncclRedOp_t);
WORK(ncclBroadcast, const void*, void*, size_t, ncclDataType_t, int);
WORK(ncclAllGather, const void*, void*, size_t, ncclDataType_t);
WORK(ncclSend, const void*, size_t, ncclDataType_t, int);
WORK(ncclRecv, void*, size_t, ncclDataType_t, int);
#if NCCL_VERSION_CODE >= NCCL_VERSION(2, 28, 0)
WORK(ncclAlltoAll, const void*, void*, size_t, ncclDataType_t);
#endif

#define FACT(name, value) printf("%s %lld\n", name, (long long)(value))
#define VALUE(x) FACT(#x, x)
#define FIELD(f) FACT("offset." #f, offsetof(ncclConfig_t, f)), FACT("size." #f, sizeof config.f)

int main(void) {
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  printf("# NCCL %d.%d.%d\n", NCCL_MAJOR, NCCL_MINOR, NCCL_PATCH);
  VALUE(sizeof(ncclUniqueId)), VALUE(sizeof(ncclResult_t)), VALUE(sizeof(ncclComm_t));
  VALUE(config.magic), VALUE(NCCL_CONFIG_UNDEF_INT), VALUE(NCCL_VERSION(2,18,0));
  FIELD(size), FIELD(magic), FIELD(version), FIELD(blocking), FIELD(cgaClusterSize);
  FIELD(minCTAs), FIELD(maxCTAs), FIELD(netName), FIELD(splitShare), FIELD(trafficClass);
  VALUE(ncclSuccess), VALUE(ncclUnhandledCudaError), VALUE(ncclSystemError), VALUE(ncclInternalError);
  VALUE(ncclInvalidArgument), VALUE(ncclInvalidUsage), VALUE(ncclRemoteError), VALUE(ncclInProgress);
#if NCCL_VERSION_CODE >= NCCL_VERSION(2, 32, 0)
  VALUE(ncclTimeout);
#endif
  VALUE(ncclSum), VALUE(ncclProd), VALUE(ncclMax), VALUE(ncclMin), VALUE(ncclAvg);
  VALUE(ncclInt8), VALUE(ncclUint8), VALUE(ncclInt32), VALUE(ncclUint32), VALUE(ncclInt64), VALUE(ncclUint64);
  VALUE(ncclFloat16), VALUE(ncclFloat32), VALUE(ncclFloat64), VALUE(ncclBfloat16);
  return 0;
}
