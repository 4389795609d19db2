// Package topk finds the k largest elements of each column, in order.
//
// All of it works on the keys of package keys, so there is one set of kernels for each size of element. In them
// W is an element's bits, and K a register that holds its key. One element ranks before another if its key is larger,
// or if the keys are equal and its row is lower. There are three ways, of which launch.go chooses:
//
//	short columns   a few lanes take the best element k times       short.go
//	k up to 512     a block descends a tree of maxima               maxima.go, descend.go
//	any other       selection digit by digit, then a bitonic sort   radix.go, sort.go
//
// No block waits for another.
package topk

//go:generate go run github.com/purecuda/purecuda/cmd/goptx -preload
