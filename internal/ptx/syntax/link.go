package syntax

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// driverFunctions are defined by the driver, so a module may leave them undefined.
var driverFunctions = []string{"vprintf", "__assertfail", "malloc", "free"}

// symbol is one module's definition of a name, or else its declaration.
type symbol struct {
	input    int // the module's place among Link's arguments, from 1
	linkage  Linkage
	function *Function
	variable *Declaration
	line     int
}

func (s symbol) String() string { return fmt.Sprintf("input %d, PTX line %d", s.input, s.line) }

func (s symbol) kind() string {
	if s.function != nil {
		return "function"
	}
	return "." + s.variable.Space + " variable"
}

// isShared reports whether s is shared memory, where extern means dynamic and needs no definition.
func (s symbol) isShared() bool { return s.variable != nil && s.variable.Space == "shared" }

// overrides reports whether s takes the place of an earlier symbol of its name.
func (s symbol) overrides(old symbol) bool {
	if s.linkage == Common && old.linkage == Common {
		return s.variable != nil && s.variable.Size > old.variable.Size
	}
	return s.linkage > old.linkage
}

// Link joins modules that were compiled separately, and leaves them unchanged. Each
// line number in the result is that within its own module. A module's private name
// gets a suffix if another module has it too. The error lists every symbol that is
// defined twice or is used and never defined, counting the inputs from 1.
func Link(modules ...*Module) (*Module, error) {
	if len(modules) == 0 {
		return nil, errors.New("there is nothing to link")
	}
	l := linker{
		out:    &Module{AddressSize: modules[0].AddressSize, Files: map[int]string{}, Aliases: map[string]string{}},
		public: map[string]symbol{}, taken: map[string]bool{}, used: map[string]int{},
	}
	tables := make([]map[string]symbol, len(modules))
	for i, m := range modules {
		l.mergeHeader(m, i+1)
		tables[i] = symbols(m, i+1)
		l.publish(tables[i])
	}
	for i, m := range modules {
		l.add(m, i+1, tables[i])
	}
	if l.checkDefined(); l.errs != nil {
		return nil, errors.Join(l.errs...)
	}
	return l.out, nil
}

type linker struct {
	out    *Module
	public map[string]symbol // the prevailing symbol for each name that modules share
	taken  map[string]bool   // the names in out
	used   map[string]int    // an input that refers to each undefined name
	errs   []error
}

func (l *linker) fail(format string, args ...any) {
	l.errs = append(l.errs, fmt.Errorf(format, args...))
}

// symbols lists a module's names. One that it only declares counts as Extern.
func symbols(m *Module, input int) map[string]symbol {
	table := map[string]symbol{}
	note := func(name string, s symbol) {
		if old, seen := table[name]; !seen || old.linkage == Extern {
			table[name] = s
		}
	}
	for _, f := range m.Functions {
		s := symbol{input: input, linkage: f.Linkage, function: f, line: f.Line}
		if f.Body == nil && m.Aliases[f.Name] == "" {
			s.linkage = Extern
		}
		note(f.Name, s)
	}
	for _, v := range m.Variables {
		note(v.Name, symbol{input: input, linkage: v.Linkage, variable: v, line: v.Line})
	}
	return table
}

// Undefined lists what the modules declare and none defines, used or not. The driver itself defines a few, such as vprintf.
func Undefined(modules ...*Module) []string {
	defined := map[string]bool{}
	for i, m := range modules {
		for name, s := range symbols(m, i+1) {
			defined[name] = defined[name] || s.linkage != Extern || s.isShared()
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(defined)), func(name string) bool { return defined[name] })
}

func (l *linker) mergeHeader(m *Module, input int) {
	out := l.out
	if m.AddressSize != out.AddressSize {
		l.fail("input %d has %d-bit addresses, but input 1 has %d-bit ones", input, m.AddressSize, out.AddressSize)
	}
	if m.Major > out.Major || m.Major == out.Major && m.Minor > out.Minor {
		out.Major, out.Minor = m.Major, m.Minor
	}
	if out.Target == "" || architecture(m.Target) > architecture(out.Target) {
		out.Target = m.Target
	}
}

// architecture returns the 90 of sm_90a.
func architecture(target string) (n int) {
	for _, c := range []byte(target) {
		if isDigit(c) {
			n = 10*n + int(c-'0')
		}
	}
	return n
}

func (l *linker) publish(table map[string]symbol) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		s := table[name]
		if s.linkage == Local {
			continue
		}
		switch old, seen := l.public[name]; {
		case seen && old.kind() != s.kind():
			l.fail("%s is a %s in %v, but a %s in %v", name, old.kind(), old, s.kind(), s)
		case old.linkage == Visible && s.linkage == Visible:
			l.fail("%s is defined twice: in %v, and in %v", name, old, s)
		case !seen || s.overrides(old):
			l.public[name], l.taken[name] = s, true
		}
	}
}

// add copies what a module contributes: its private symbols and those public ones that prevail.
func (l *linker) add(m *Module, input int, table map[string]symbol) {
	c := copier{linker: l, input: input, table: table, names: l.privateNames(table), files: map[int]int{}, locations: map[*Location]*Location{}}
	for _, index := range slices.Sorted(maps.Keys(m.Files)) {
		c.files[index] = len(l.out.Files) + 1
		l.out.Files[c.files[index]] = m.Files[index]
	}
	keep := func(name string) bool { return table[name].linkage == Local || l.public[name].input == input }
	for _, f := range m.Functions {
		if keep(f.Name) {
			l.out.Functions = append(l.out.Functions, c.function(f))
		}
	}
	for _, v := range m.Variables {
		if keep(v.Name) {
			l.out.Variables = append(l.out.Variables, c.declaration(v))
		}
	}
	for alias, name := range m.Aliases {
		if keep(alias) {
			l.out.Aliases[c.name(alias)] = c.name(name)
		}
	}
}

// privateNames returns a new name for each private symbol whose own is taken. No
// name in PTX text has a "#".
func (l *linker) privateNames(table map[string]symbol) map[string]string {
	names := map[string]string{}
	for name, s := range table {
		if s.linkage == Local && l.taken[name] {
			names[name] = fmt.Sprintf("%s#%d", name, s.input)
		}
		l.taken[name] = true
	}
	return names
}

func (l *linker) checkDefined() {
	for _, name := range slices.Sorted(maps.Keys(l.used)) {
		s := l.public[name]
		if !s.isShared() && !slices.Contains(driverFunctions, name) {
			l.fail("the %s %s is undefined, and input %d uses it", s.kind(), name, l.used[name])
		}
	}
}
