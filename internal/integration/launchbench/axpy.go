package launchbench

//go:generate go run github.com/purecuda/purecuda/cmd/goptx

// goAxpy is axpy.cu's kernel in Go.
//
//purecuda:for i name=launchGoAxpy
func goAxpy(i int, a float32, x, y []float32) { y[i] += a * x[i] }
