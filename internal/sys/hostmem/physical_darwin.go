package hostmem

import "golang.org/x/sys/unix"

func physical() int {
	total, _ := unix.SysctlUint64("hw.memsize")
	return int(total)
}
