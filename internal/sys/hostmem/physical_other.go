//go:build !linux && !darwin && !windows

package hostmem

func physical() int { return 0 }
