package dltest

import (
	"runtime/debug"
	"slices"
)

// Race reports whether the race detector is on. Pools then drop items at random, so calls allocate.
func Race() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
