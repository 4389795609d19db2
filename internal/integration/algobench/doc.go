// Package algobench measures what one algorithm costs a program: the growth of its binary, which needs the go command,
// and the time of its first call, which needs a GPU.
//
//	go test ./internal/integration/algobench -bench . -benchtime 1x
package algobench
