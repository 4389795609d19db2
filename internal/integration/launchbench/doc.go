// Package launchbench holds the benchmarks of what a launch costs the host. They need a GPU and gcc:
//
//	go test ./internal/integration/launchbench -bench .
//
// Separate processes differ by more than the costs in question, so each benchmark takes turns with a C loop
// in one process, and reports the median ratio of the two.
package launchbench

//go:generate go run ../../../gen -nvcc ../../../tools/nvcc.sh -prefix launch axpy.cu
