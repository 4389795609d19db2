// Package simt runs a kernel's Go function on the CPU, on all cores: [For] over a range of indices, and [Run]
// over a grid of threads. Threads that wait for each other are coroutines, with one goroutine for each block in flight.
package simt
