// Package linking finds which sources must be linked into one module, and refuses those that no linker could load.
package linking

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
	"github.com/purecuda/purecuda/internal/ptx/syntax/demangle"
)

// Object is what one source's PTX has for the others, and needs of them.
type Object struct {
	source    string
	defined   map[string]syntax.Linkage // what others can see
	undefined []string
}

// Read returns the object for a source, given its PTX.
func Read(source string, ptx []byte) (Object, error) {
	module, err := syntax.Skim(ptx)
	if err != nil {
		return Object{}, err
	}
	o := Object{source: source, defined: map[string]syntax.Linkage{}}
	declared, own := map[string]int{}, map[string]bool{}
	note := func(name string, linkage syntax.Linkage) {
		if linkage == syntax.Extern {
			declared[name]++
		} else if own[name] = true; linkage != syntax.Local {
			o.defined[name] = linkage
		}
	}
	for _, f := range module.Functions {
		if f.Body != nil || f.Linkage == syntax.Extern {
			note(f.Name, f.Linkage)
		}
	}
	for _, v := range module.Variables {
		if v.Space != "shared" { // where extern means dynamic
			note(v.Name, v.Linkage)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		if !own[name] && mentions(ptx, name) > declared[name] {
			o.undefined = append(o.undefined, name)
		}
	}
	return o, nil
}

// mentions counts where the PTX has name as a whole word, outside comments that end their line.
func mentions(ptx []byte, name string) (n int) {
	isMark := func(r rune) bool { return strings.ContainsRune(" \t\r\n,;()[]{}+=", r) }
	for line := range bytes.Lines(ptx) {
		if line, _, _ = bytes.Cut(line, []byte("//")); bytes.Contains(line, []byte(name)) {
			for word := range bytes.FieldsFuncSeq(line, isMark) {
				if string(word) == name {
					n++
				}
			}
		}
	}
	return n
}

// Groups returns the indices of the objects, in order, in one group for each module.
func Groups(objects []Object) ([][]int, error) {
	first := make([]int, len(objects)) // the first object of the group that each is in
	for i := range first {
		first[i] = i
	}
	var problems []error
	for i, o := range objects {
		for _, symbol := range o.undefined {
			found := false
			for j, other := range objects {
				if other.defined[symbol] != syntax.Local {
					found = true
					merge(first, first[i], first[j])
				}
			}
			if !found && !fromDriver(symbol) {
				problems = append(problems, undefined(o.source, symbol))
			}
		}
	}
	members := make([][]int, len(objects))
	for i, o := range objects {
		for _, j := range members[first[i]] {
			problems = append(problems, definedTwice(objects[j], o))
		}
		members[first[i]] = append(members[first[i]], i)
	}
	return slices.DeleteFunc(members, func(group []int) bool { return group == nil }), errors.Join(problems...)
}

// merge joins the groups that start with objects a and b.
func merge(first []int, a, b int) {
	for i := range first {
		if first[i] == max(a, b) {
			first[i] = min(a, b)
		}
	}
}

func hasPrefix(symbol string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(symbol, prefix) })
}

// fromDriver reports whether the driver may define the symbol. NVIDIA lists only the first four of its system calls.
func fromDriver(symbol string) bool {
	return slices.Contains([]string{"vprintf", "malloc", "free", "__assertfail", "vfprintf"}, symbol) ||
		hasPrefix(symbol, "__", "cuda", "cnp") && !launchesKernels(symbol)
}

func launchesKernels(symbol string) bool {
	return hasPrefix(symbol, "__cudaCDP", "cudaLaunchDevice", "cudaGetParameterBuffer")
}

func undefined(source, symbol string) error {
	if launchesKernels(symbol) {
		return fmt.Errorf("%s: it needs %s from NVIDIA's device runtime, which gen does not link; use -ptx-only", source, symbol)
	}
	return fmt.Errorf("%s: it uses %s, which no source defines for it; give gen the source that does too, and end the line with -- -rdc=true",
		source, demangle.Name(symbol))
}

func definedTwice(a, b Object) error {
	for _, symbol := range slices.Sorted(maps.Keys(a.defined)) {
		if a.defined[symbol] == syntax.Visible && b.defined[symbol] == syntax.Visible {
			return fmt.Errorf("%s: it must be linked with %s, but both define %s", b.source, a.source, demangle.Name(symbol))
		}
	}
	return nil
}
