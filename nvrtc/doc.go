// Package nvrtc compiles CUDA C++ at run time, with NVIDIA's NVRTC library.
//
// The library is not part of the driver: where it is missing, every call returns
// [ErrNotFound]. Kernels that are known when the program is built are better served
// by the gen command, whose output needs nothing but the driver.
//
// Compiling needs no GPU, and any goroutine may do it. NVRTC has no C or C++ standard
// headers, but <purecuda.cuh> can always be included.
package nvrtc
