// Package dl loads C libraries at run time and calls them without cgo.
//
// It is the only package that imports purego. With the nocuda build tag, and on
// systems that CUDA does not run on, it imports nothing that needs the dynamic
// linker and every library is reported as not found.
//
// On Linux amd64, [Proc.Call12] enters C through a short assembly stub. The purego
// build tag leaves that out.
//
// A [Library] and its [Proc] values are declared as package variables: they need
// no initialisation at start-up, and the linker drops those that are not used.
package dl
