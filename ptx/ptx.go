// Package ptx holds the device code of package ops, as CUDA C++ and as the PTX made from it,
// and the header for kernels that take views.
package ptx

import (
	"embed"
	"io/fs"
)

//go:generate sh -c "go run ../gen -nvcc ../tools/nvcc.sh -ptx-only *.cu && sed -E -i -f compact.sed *.ptx"

//go:embed *.ptx
var files embed.FS

// Files returns the PTX files, one for each .cu file. The kernels in them may change with any release.
func Files() fs.FS { return files }
