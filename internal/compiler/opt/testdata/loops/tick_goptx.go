//go:build goptx

package loops

import "github.com/purecuda/purecuda/gpu"

func tick() {}

func barrier(t gpu.Thread) { t.Sync() }
