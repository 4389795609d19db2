package cu

import (
	"slices"
	"strings"
)

type symbol struct {
	name  string
	since int
}

// Since returns the CUDA version that introduced a symbol, in the form of [DriverGetVersion]:
// 12080 for "cuEventElapsedTime_v2". It returns 0 for a symbol that this package does not bind.
func Since(name string) int {
	i, ok := slices.BinarySearchFunc(symbols[:], name, func(s symbol, name string) int {
		return strings.Compare(s.name, name)
	})
	if !ok {
		return 0
	}
	return symbols[i].since
}

// Has reports whether the driver that [Load] loaded exports a symbol, such as "cuFuncGetParamInfo".
func Has(name string) bool { return library.Has(name) }
