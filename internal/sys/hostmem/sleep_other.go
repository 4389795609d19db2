//go:build purego || !linux || !(amd64 || arm64)

package hostmem

import "time"

// Here a helper ends instead of sleeping, and Recruit starts another.

func sleep(time.Duration) bool { return false }

func wake(int) int { return 0 }
