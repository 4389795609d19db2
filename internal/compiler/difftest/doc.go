// Package difftest tests the compiler against Go's own. It has only tests.
//
// Package randprog writes random kernels. Each runs as compiled Go, in package oracle, and as PTX, and both must
// leave the same bytes in every buffer or panic in the same way. docs/compiler.md says how to make a long run.
package difftest
