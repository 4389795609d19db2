package intrinsic

import (
	"fmt"
	"strings"
)

// CheckIndex panics unless 0 <= i < n. n is not negative, and format is a constant with a %d for each.
// It is a bounds check, and so is Check: unchecked kernels leave both out.
func CheckIndex(i, n int, format string) {
	if uint(i) >= uint(n) {
		panic(&CheckError{format, [3]int{i, n}})
	}
}

// Check panics unless ok. format is a constant with up to three %d.
func Check(ok bool, format string, a, b, c int) {
	if !ok {
		panic(&CheckError{format, [3]int{a, b, c}})
	}
}

// A CheckError is what a failed check panics with.
type CheckError struct {
	format string
	values [3]int
}

func (e *CheckError) Error() string {
	values := []any{e.values[0], e.values[1], e.values[2]}
	return fmt.Sprintf(e.format, values[:strings.Count(e.format, "%d")]...)
}

// Assume promises the compiler that ok holds, so that it can drop checks and compute in 32 bits. The CPU checks it.
func Assume(ok bool) { Check(ok, "an assumption does not hold", 0, 0, 0) }
