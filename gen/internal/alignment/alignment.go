// Package alignment finds what C++ asks of the alignment of each type, which nvcc's debug information leaves out.
//
// It reads the C to which nvcc lowers the source, where every alignas has become a number. That defines only the
// structs that some function looks into. For the others, an alignment counts if the source gives it as a number.
package alignment

import (
	"strings"

	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/gen/internal/lexer"
	"github.com/purecuda/purecuda/internal/ptx/syntax/demangle"
)

// Annotate sets Align and Pack in the types of the unit's parameters.
func Annotate(unit *cxx.Unit, lowered, preprocessed lexer.Tokens) {
	a := annotator{parseLowered(lowered), statedAlignments(preprocessed), map[*cxx.Type]bool{}, map[*cxx.Type]bool{}}
	// The debug information of nvcc 13 has other names than the C, so the two are walked side by side.
	for _, k := range unit.Kernels {
		if names := a.functions[k.Symbol]; len(names) == len(k.Params) {
			for i, p := range k.Params {
				a.fromLowered(p.Type, names[i])
			}
		}
	}
	for _, k := range unit.Kernels {
		for _, p := range k.Params {
			a.fromSource(p.Type)
		}
	}
}

type annotator struct {
	*lowered
	stated           map[string]int
	defined, visited map[*cxx.Type]bool
}

// fromLowered annotates t, which the C builds from the type of that name.
func (a *annotator) fromLowered(t *cxx.Type, name string) {
	for range len(a.typedefs) {
		def, ok := a.typedefs[name]
		if !ok {
			break
		}
		for link := t; link != nil && def.align != 0; link = link.Elem {
			if link.Kind == cxx.Typedef && baseName(link.Name) == baseName(demangle.Name(name)) {
				link.Align = def.align
			}
		}
		name = def.target
	}
	if t = t.Innermost(); a.records[name] != nil && !a.defined[t] {
		a.defined[t] = true
		t.Align, t.Pack = a.records[name].align, a.records[name].pack
		a.members(t, a.records[name])
	}
}

func (a *annotator) members(t *cxx.Type, r *record) {
	for _, f := range t.Fields {
		if f.Name == "" {
			a.members(f.Type, r)
		} else {
			a.fromLowered(f.Type, r.members[f.Name])
		}
	}
}

// fromSource annotates the records in t that the C does not define.
func (a *annotator) fromSource(t *cxx.Type) {
	if t = t.Innermost(); a.visited[t] {
		return
	}
	a.visited[t] = true
	switch stated := a.stated[baseName(t.Name)]; {
	case a.defined[t] || t.Kind != cxx.Struct && t.Kind != cxx.Union:
	case t.IsVector():
		t.Align = vectorAlignment(t)
	case stated > 0 && t.Size%stated == 0:
		t.Align = stated
	}
	for _, f := range t.Fields {
		a.fromSource(f.Type)
	}
}

// vectorAlignment follows the table in the CUDA programming guide. It is 0 where the members decide.
func vectorAlignment(t *cxx.Type) int {
	switch {
	case len(t.Fields)%2 != 0:
		return 0
	case strings.HasSuffix(t.Name, "_32a"):
		return 32
	}
	return min(t.Size, 16)
}

// statedAlignments returns the N of each "struct alignas(N) Name". It is 0 for a name that has several, or also none.
func statedAlignments(tokens lexer.Tokens) map[string]int {
	stated := map[string]int{}
	for i, t := range tokens {
		if t.Text != "struct" && t.Text != "class" && t.Text != "union" {
			continue
		}
		at := i + 1
		for tokens.AfterAttribute(at) > at {
			at = tokens.AfterAttribute(at)
		}
		name, align := tokens.Text(at), attributesOf(tokens[i:at]).align
		if name == "{" { // a typedef names it
			name = tokens.Text(tokens.After(at))
		} else if next := tokens.Text(at + 1); next != "{" && next != ":" && next != "final" {
			continue
		}
		if other, seen := stated[name]; seen && other != align {
			align = 0
		}
		stated[name] = align
	}
	return stated
}

func baseName(name string) string {
	_, base, _ := cxx.SplitName(name)
	return base
}
