// Package copybench measures copies with plain Go slices against pinned ones and the driver's own. It has only benchmarks.
package copybench
