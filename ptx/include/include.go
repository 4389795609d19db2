// Package include holds purecuda.cuh, the kernel side of package views.
// The gen command and package nvrtc put it on the include path.
package include

import _ "embed" // for the header

// Name is what a source includes to get the header.
const Name = "purecuda.cuh"

//go:embed purecuda.cuh
var header string

// Header returns the header's text, for a build that uses neither gen nor nvrtc.
func Header() string { return header }
