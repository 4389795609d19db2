package main

// The sizes in the names of the transfers' benchmarks.
const (
	from4MiB  = `/(4|16|64|256)MiB|GiB`
	from64MiB = `/(64|256)MiB|GiB`
)

// goGoals holds the goals that Go benchmarks measure, by the section that shows them.
var goGoals = map[string][]goGoal{
	"kernel-goals": {
		{"Time over CUDA C++'s, geometric mean", "gokernels", "GeometricMean", "checked", atMost(1.05)},
		{"Time over CUDA C++'s", "gokernels", "AgainstCUDA", "checked", atMost(1.3)},
		{"The same, `unchecked`", "gokernels", "AgainstCUDA", "unchecked", atMost(1.1)},
		{"A `for` kernel that copies 1 to 16 bytes, over the driver's copy", "gokernels", "AgainstCopy", "checked", atMost(1.08)},
	},
	"transfer-goals": {
		{"Up at 1 MiB, speed over pinned", "transfers", "/1MiB", "up/pinned", atLeast(0.25)},
		{"Down at 1 MiB", "transfers", "/1MiB", "down/pinned", atLeast(0.25)},
		{"Up from 4 MiB", "transfers", from4MiB, "up/pinned", atLeast(0.5)},
		{"Down from 4 MiB", "transfers", from4MiB, "down/pinned", atLeast(0.5)},
		{"Up from 64 MiB", "transfers", from64MiB, "up/pinned", atLeast(0.8)},
		{"Down from 64 MiB", "transfers", from64MiB, "down/pinned", atLeast(0.8)},
		{"Up at any size, speed over the driver's own copy", "transfers", "", "up/driver", atLeast(1)},
		{"Down at any size", "transfers", "", "down/driver", atLeast(1)},
	},
	"call-goals": {
		{"A launcher from `gen`, time over C's launch", "launch", "Generated", "Go/C", atMost(1.12)},
		{"A launcher from `goptx`, over that from `gen`", "launch", "GoKernel", "Go/launcher", atMost(1.05)},
		{"Eight goroutines, over eight C threads", "launch", "EightStreams", "Go/C", atMost(1.11)},
		{"An operation on 32x32, over C's launch", "launch", "SmallOperation", "Go/C", atMost(1.3)},
		{"A collective, over NCCL's own", "nccl", "Reduce|Broadcast|All|SendRecv", "x-raw", atMost(1.2)},
		{"`Gemm` of 4096³, over cuBLAS's own", "cublas", "/4096x4096x4096", "ratio", atMost(1.02)},
		{"`Gemm` of 64³", "cublas", "/64x64x64", "ratio", atMost(1.15)},
		{"Allocating and freeing, over the driver's", "memory", "AllocFree", "x-raw", atMost(3)},
		{"A range or mark of `nvtx` with no profiler, ns", "nvtx", "", "ns/op", atMost(20)},
		{"An operation's first call, ms", "firstcall", "FirstCall|SlowestKernel", "ms", atMost(300)},
		{"`ops.Preload`, ms", "firstcall", "Preload", "ms", atMost(3000)},
		{"An algorithm's first call, ms", "algostart", "FirstCall", "ms", atMost(500)},
		{"What one algorithm adds to a program, MB", "growth", "", "MB", atMost(2)},
	},
	"server-goals": {
		{"A `Run` of one launch, time over the launch and a sync", "server", "RunOfOneLaunch", "Run/bare", atMost(1.3)},
		{"Beside a stuck stream, the 99th percentile over that without it", "server", "StuckStream", "p99/unstuck", atMost(2)},
		{"Beside a stuck stream, reserved memory over the limit", "server", "StuckStream", "reserved/limit", atMost(2)},
		{"The prover, from a plain slice to the opened rows, ms", "prover", "Prove", "median-ms", atMost(21)},
	},
	"cpu-goals": {
		{"`Transpose` on all cores, speed over gonum's", "gonum", "all-cores", "x-gonum", atLeast(3)},
		{"`Transpose` on one core, as gonum is", "gonum", "one-core", "x-gonum", atLeast(1)},
		{"`Sort` on one core, time over `slices.Sort`", "cpusort", "", "x-slices.Sort", atMost(1)},
		{"A kernel in Go on one core, time over a plain loop", "cpukernels", "", "one-core/plain", atMost(1.2)},
		{"The interpreter on saxpy, million instructions a second", "interpreter", "Kernels/saxpy", "Minstr/s/core", atLeast(100)},
	},
}
