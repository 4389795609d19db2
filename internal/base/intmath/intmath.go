// Package intmath is the integer arithmetic that Go's library lacks.
package intmath

// CeilDiv returns a divided by b, rounded up. a is not negative, b is positive, and their sum fits an int.
func CeilDiv(a, b int) int { return (a + b - 1) / b }

// RoundUp returns the least multiple of unit that is at least a. Its arguments are as for CeilDiv.
func RoundUp(a, unit int) int { return CeilDiv(a, unit) * unit }
