// Runs the named kernels of a module as the tests do, for sanitize.sh.
// Usage: sanitize CUBIN NAME... A kernel of bugs.cu is NAME=N, with its last argument.
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv) {
  const int words = 1024;
  CUdevice device;
  CUcontext context;
  CUmodule module;
  if (cuInit(0) || cuDeviceGet(&device, 0) || cuDevicePrimaryCtxRetain(&context, device) || cuCtxSetCurrent(context) ||
      cuModuleLoad(&module, argv[1])) {
    puts("cannot load the module");
    return 2;
  }
  int ramp[words];
  for (int i = 0; i < words; i++) ramp[i] = i;
  for (int i = 2; i < argc; i++) {
    char* equals = strchr(argv[i], '=');
    int n = equals ? atoi(equals + 1) : 0;
    if (equals) *equals = 0;
    int outWords = strcmp(argv[i], "write_past_end") == 0 ? n : words;
    printf("kernel %s\n", argv[i]);
    fflush(stdout);
    CUdeviceptr out, in, scratch, fresh;
    cuMemAlloc(&out, 4 * outWords), cuMemAlloc(&in, 4 * words), cuMemAlloc(&scratch, 4 * words), cuMemAlloc(&fresh, 4 * words);
    cuMemsetD32(out, 0, outWords), cuMemsetD32(scratch, 0, words), cuMemcpyHtoD(in, ramp, sizeof ramp);
    void *plain[] = {&out, &n}, *strict[] = {&out, &in, &scratch, &fresh};
    CUfunction kernel;
    CUresult result = cuModuleGetFunction(&kernel, module, argv[i]);
    if (!result) result = cuLaunchKernel(kernel, 4, 1, 1, 64, 1, 1, 100, 0, equals ? plain : strict, 0);
    if (!result) result = cuCtxSynchronize();
    printf("ended %s with %d\n", argv[i], result);
    fflush(stdout);
  }
  cuDevicePrimaryCtxRelease(device);
}
