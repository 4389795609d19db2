// Package codegen writes optimised IR as PTX.
//
// It chooses instructions and nothing more: the driver allocates registers and
// schedules. Every value has a register of its own. An I8 or I16 is in a
// 32-bit one whose upper bits mean nothing, and is extended where they matter.
// The same IR always gives the same text.
package codegen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// Options say what to write.
type Options struct {
	// Arch is the lowest compute capability to run on, such as 80. Zero means 60.
	Arch int
	// AlwaysReport gives every kernel the two hidden parameters, even one that cannot panic.
	AlwaysReport bool
}

// Output is a module.
type Output struct {
	PTX string
	// Reports says that the kernels end in two hidden u64 parameters: the
	// address of the stream's error slot, and the launch's ID.
	Reports     bool
	Sites       []int64 // of the checks that remain, in ascending order
	SharedBytes int64   // static shared memory
}

// isaVersions has the PTX version to declare for each target. Driver 530 loads up to 8.1.
var isaVersions = map[int]string{
	60: "8.1", 61: "8.1", 62: "8.1", 70: "8.1", 72: "8.1", 75: "8.1", 80: "8.1", 86: "8.1", 87: "8.1", 89: "8.1", 90: "8.1",
	100: "8.6", 103: "8.8", 110: "9.0", 120: "8.7", 121: "8.8",
}

// Emit returns the module of one kernel that package opt has prepared.
func Emit(kernel *ir.Func, opts Options) (*Output, error) { return EmitAll([]*ir.Func{kernel}, opts) }

// EmitAll returns a module of several kernels. If one has the hidden parameters, all do.
func EmitAll(kernels []*ir.Func, opts Options) (*Output, error) {
	if opts.Arch == 0 {
		opts.Arch = 60
	}
	version, ok := isaVersions[opts.Arch]
	if !ok {
		return nil, fmt.Errorf("sm_%d is not a known architecture; the choices are %v", opts.Arch, slices.Sorted(maps.Keys(isaVersions)))
	}
	m := &module{
		arch: opts.Arch, funcs: map[*ir.Func]string{}, globals: map[variable]string{},
		reports: map[*ir.Func]bool{}, sites: map[int64]bool{},
	}
	out := &Output{Reports: opts.AlwaysReport}
	for _, k := range kernels {
		m.findReports(k)
		out.Reports = out.Reports || m.reports[k]
	}
	var code strings.Builder
	for _, k := range kernels {
		m.reports[k] = out.Reports
		for _, f := range k.Reachable() {
			text, err := m.function(f, k)
			if err != nil {
				return nil, err
			}
			code.WriteString("\n" + text)
		}
	}
	var s strings.Builder
	fmt.Fprintf(&s, ".version %s\n.target sm_%d\n.address_size 64\n// purecuda:strict\n\n", version, opts.Arch)
	for i, name := range m.files {
		fmt.Fprintf(&s, ".file %d \"%s\"\n", i+1, strings.Map(fileRune, name))
	}
	if m.prints {
		s.WriteString(".extern .func (.param .b32 status) vprintf(.param .b64 format, .param .b64 arguments);\n")
	}
	out.PTX = s.String() + m.variables.String() + code.String()
	out.Sites, out.SharedBytes = slices.Sorted(maps.Keys(m.sites)), m.sharedBytes
	return out, nil
}

// module holds what the functions of one output share.
type module struct {
	arch        int
	funcs       map[*ir.Func]string
	globals     map[variable]string
	variables   strings.Builder
	sharedBytes int64
	files       []string
	reports     map[*ir.Func]bool // it needs the error slot and the launch's ID
	sites       map[int64]bool
	prints      bool
}

func (m *module) findReports(kernel *ir.Func) {
	for _, f := range kernel.Reachable() {
		for v := range f.Values() {
			if v.Op == ir.OpCheck || v.Op == ir.OpYield || m.reports[v.Callee] {
				m.reports[f] = true
			}
		}
	}
}

// file returns the number of a source file.
func (m *module) file(name string) int {
	if !slices.Contains(m.files, name) {
		m.files = append(m.files, name)
	}
	return slices.Index(m.files, name) + 1
}

// fileRune keeps a file's name within what a PTX string can hold.
func fileRune(r rune) rune {
	switch {
	case r == '\\':
		return '/'
	case r < ' ' || r > '~' || r == '"':
		return '_'
	}
	return r
}

// identifier makes a unique PTX name. No kernel's name starts with a dollar sign.
func identifier(kind string, n int, name string) string {
	name = name[strings.LastIndexByte(name, '/')+1:]
	name = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name)
	return fmt.Sprintf("$%s%d_%.48s", kind, n, name)
}
