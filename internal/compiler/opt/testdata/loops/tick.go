//go:build !goptx

package loops

import "github.com/purecuda/purecuda/gpu"

// One thread need not wait.
func barrier(gpu.Thread) {}

// Fuel is how many more iterations may run as Go. The test skips arguments that need too many.
var Fuel int

func tick() {
	if Fuel--; Fuel < 0 {
		panic("out of fuel")
	}
}
