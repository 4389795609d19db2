//go:build another

package misused

//purecuda:kernel
func underAnotherTag() {}
