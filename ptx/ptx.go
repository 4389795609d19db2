// Package ptx holds the device code of package ops, as CUDA C++ and as the PTX made from it,
// and the header for kernels that take views.
package ptx

import (
	"embed"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
)

//go:generate go run ../gen -nvcc ../tools/nvcc.sh -ptx-only bitreverse.cu broadcast.cu collapse.cu fill.cu inplace_copy.cu inplace_square.cu pad.cu permute.cu rotatepad.cu select.cu transpose.cu

//go:embed *.ptx
var files embed.FS

// An entry is a kernel's text, and what its file has besides kernels.
type entry struct{ preamble, body string }

var entries = sync.OnceValue(func() map[string]entry {
	all := map[string]entry{}
	names, _ := fs.Glob(files, "*.ptx") // the pattern is valid, and embedded files can be read
	for _, name := range names {
		text, _ := files.ReadFile(name)
		addEntries(all, string(text))
	}
	return all
})

const entryStart, entryEnd = ".visible .entry ", "\n}\n"

// addEntries cuts nvcc's output into kernels. They call no functions, so each needs only the preamble.
func addEntries(all map[string]entry, text string) {
	parts := strings.Split(text, entryStart)
	for _, part := range parts[1:] {
		name, _, _ := strings.Cut(part, "(")
		all[name] = entry{parts[0], part[:strings.LastIndex(part, entryEnd)]}
	}
}

// Kernels returns the names of the embedded kernels, sorted.
// They belong to package ops, and may change with any release.
func Kernels() []string { return slices.Sorted(maps.Keys(entries())) }

// Module returns PTX that has that kernel and no other, or "" if there is no such kernel.
func Module(kernel string) string {
	e, ok := entries()[kernel]
	if !ok {
		return ""
	}
	return e.preamble + entryStart + e.body + entryEnd
}
