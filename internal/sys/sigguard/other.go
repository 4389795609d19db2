//go:build !linux || !(amd64 || arm64)

package sigguard

import "github.com/purecuda/purecuda/internal/sys/dl"

// Disable does nothing on this system.
func Disable(*dl.Library) error { return nil }

// Preserve calls f.
func Preserve(f func()) { f() }
