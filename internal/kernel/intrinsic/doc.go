// Package intrinsic holds the operations that the compiler turns into PTX instructions. Packages gpu and half
// are plain Go over them. The bodies here are what runs on the CPU; each comment names the instruction.
package intrinsic

// OnDevice is the constant true in compiled kernels, and false in Go.
func OnDevice() bool { return false }

// KeepRolled keeps the compiler and the driver from unrolling the loop in whose body it is.
func KeepRolled() {}
