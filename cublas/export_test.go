package cublas

import "github.com/purecuda/purecuda/driver"

// UseLibraryEverywhere sends the work of every device to cuBLAS, so that a stand-in for it needs no GPU.
func UseLibraryEverywhere() { usesLibrary = func(*driver.Device) bool { return true } }
