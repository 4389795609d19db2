// Package kernels cuts the embedded PTX into one module for each kernel, so that a driver compiles only what runs.
package kernels

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/purecuda/purecuda/ptx"
)

// An entry is a kernel's text, and what its file has besides kernels.
type entry struct{ preamble, body string }

var entries = sync.OnceValue(func() map[string]entry {
	all := map[string]entry{}
	names, _ := fs.Glob(ptx.Files(), "*.ptx") // the pattern is valid, and embedded files can be read
	for _, name := range names {
		text, _ := fs.ReadFile(ptx.Files(), name)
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

// Names returns the names of the embedded kernels, sorted.
func Names() []string { return slices.Sorted(maps.Keys(entries())) }

// Module returns PTX that has that kernel and no other, or "" if there is no such kernel.
func Module(kernel string) string {
	e, ok := entries()[kernel]
	if !ok {
		return ""
	}
	return e.preamble + entryStart + e.body + entryEnd
}
