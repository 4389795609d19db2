package ptx

import _ "embed" // for the header

//go:embed purecuda.cuh
var header string

// Header returns the source of purecuda.cuh, the kernel side of package views.
// The gen command and package nvrtc put it on the include path.
func Header() string { return header }
