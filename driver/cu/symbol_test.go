package cu

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSince(t *testing.T) {
	for name, want := range map[string]int{
		"cuInit":                    2000,
		"cuMemAlloc_v2":             3020,
		"cuCtxCreate_v2":            3020,
		"cuLaunchKernel":            4000,
		"cuEventElapsedTime":        2000,
		"cuEventElapsedTime_v2":     12080,
		"cuMemPrefetchAsync":        8000,
		"cuMemPrefetchAsync_v2":     12020,
		"cuMemAllocAsync":           11020,
		"cuStreamGetCaptureInfo_v2": 11030,
		"cuFuncGetParamInfo":        12040,

		// Not bound: 32-bit originals, per-thread variants, and what does not exist.
		"cuMemAlloc":          0,
		"cuMemGetInfo":        0,
		"cuDeviceTotalMem":    0,
		"cuMemcpy2D":          0,
		"cuLaunchKernel_ptsz": 0,
		"cuMemcpy_ptds":       0,
		"":                    0,
	} {
		assert.Equal(t, want, Since(name), name)
	}
	for _, s := range symbols {
		assert.Equal(t, s.since, Since(s.name), s.name)
	}
}

func TestResultString(t *testing.T) {
	for r, want := range map[Result]string{
		0:                  "CUDA_SUCCESS",
		2:                  "CUDA_ERROR_OUT_OF_MEMORY",
		34:                 "CUDA_ERROR_STUB_LIBRARY",
		700:                "CUDA_ERROR_ILLEGAL_ADDRESS",
		12345:              "CUresult(12345)",
		ErrorNotLoaded:     "PURECUDA_ERROR_NOT_LOADED",
		ErrorMissingSymbol: "PURECUDA_ERROR_MISSING_SYMBOL",
	} {
		assert.Equal(t, want, r.String())
	}
}
