// Package gapbench measures what gaps in dst cost any kernel. It needs a GPU:
//
//	go test ./internal/integration/gapbench -bench . -benchtime 3x -seeds 1,2,3
//
// Memory is written in sectors of 32 bytes. A sector that a column shares with a gap must be read as well, which the
// floor of purecuda bench does not count. For each such case of a sweep, this times a kernel that does less than any
// operation could, and reports that over the same floor.
package gapbench

//go:generate go run ../../../gen -nvcc ../../../tools/nvcc.sh -prefix kernel touch.cu
