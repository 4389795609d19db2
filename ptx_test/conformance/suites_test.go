package conformance

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
)

var tables = []table{
	integerTable, carryTable, bitTable, warpTable, compareTable, memoryTable,
	floatTable, halfTable, convertTable, approximateTable, hopperTable,
}

// sources gives the launches for each file in kernels/, and each build of triton/generate.py.
var sources = map[string]func() []trial{
	"async": asyncTrials, "atomics": atomicsTrials, "calls": callsTrials, "cub": cubTrials,
	"fastmath": fastmathTrials, "groups": groupsTrials, "half": halfTrials, "hash": hashTrials,
	"histogram": histogramTrials, "libm32": libm32Trials, "libm64": libm64Trials, "matmul": matmulTrials,
	"montgomery": montgomeryTrials, "ntt": nttTrials, "reduce": reduceTrials, "scan": scanTrials,
	"softmax": softmaxTrials, "sort": sortTrials, "spaces": spacesTrials, "stencil": stencilTrials,
	"sync": syncTrials, "tensor": tensorTrials, "warp": warpTrials,

	"triton_attention": tritonAttentionTrials, "triton_s8": tritonByteTrials,
	"triton_f16": tritonFloatTrials(binary16, binary32), "triton_bf16": tritonFloatTrials(bfloat16, binary32),
	"triton_tf32": tritonFloatTrials(binary32, binary32), "triton_f64": tritonFloatTrials(binary64, binary64),
}

var tableSuites = sync.OnceValue(func() []suite {
	return generate(len(tables), func(i int) suite { return tables[i].suite() })
})

// kernelSuites has one suite for each build of each source.
var kernelSuites = sync.OnceValue(func() []suite {
	files := must(fs.Glob(testdata, "testdata/ptx/*.ptx.gz"))
	return generate(len(files), func(i int) suite {
		s := suite{name: strings.TrimSuffix(path.Base(files[i]), ".ptx.gz"), ptx: string(must(unzip(files[i])))}
		source, _, _ := strings.Cut(s.name, ".")
		if sources[source] == nil {
			panic(fmt.Sprintf("%s has no entry in sources", files[i]))
		}
		s.trials = sources[source]()
		for j := range s.trials {
			s.trials[j].source = s.trials[j].kernel + s.ptx
		}
		return s
	})
})

func allSuites() []suite { return slices.Concat(tableSuites(), matrixSuites(), kernelSuites()) }

// must is for what can fail only if the tests themselves are wrong.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
