// Package launchspec lets a test launch a compiled kernel without generating its launcher.
package launchspec

import (
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/compiler"
)

// Of returns what goptx would write for k.
func Of(k *compiler.Kernel) abi.Spec {
	spec := abi.Spec{
		Name: k.Name, Indices: len(k.Indices), Entry: k.Entry.Name, SmallEntry: k.Small.Name, SmallWords: k.Small.Words,
		Block: k.Block, MaxBlock: k.MaxBlock, PerThread: k.Entry.PerThread, SharedBytes: k.SharedBytes, Synchronizes: k.Synchronizes,
		FinishEntry: k.FinishEntry, HasIdentity: k.Reduce != nil && k.Reduce.HasIdentity(),
	}
	for _, site := range k.Sites {
		spec.Sites = append(spec.Sites, abi.Site{File: site.File, Line: site.Line, Format: site.Format, Negative: site.Negative})
	}
	return spec
}
