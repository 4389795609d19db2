package interp

import (
	"strconv"
	"strings"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// scope holds the names declared within one pair of braces.
type scope struct {
	outer *scope
	names map[string]*symbol
	runs  map[string]*syntax.Declaration // such as %r<100>, by prefix
}

// symbol is what a name stands for: a label, a list of targets or a declaration.
type symbol struct {
	label   *label
	targets *syntax.Targets
	decl    *syntax.Declaration

	register int32 // the first of its registers, or its predicate
	offset   int   // in the frame, or among the kernel's parameters
	inFrame  bool
}

func (s *symbol) isRegister() bool { return s != nil && s.decl != nil && s.decl.Space == "reg" }

// registerCount is more than 1 for a vector, and for a .b128.
func (s *symbol) registerCount() int { return s.decl.Vector * max(syntax.TypeSize(s.decl.Type)/8, 1) }

func (d *decoder) openScope() {
	d.scope = &scope{outer: d.scope, names: map[string]*symbol{}, runs: map[string]*syntax.Declaration{}}
}

func (d *decoder) define(name string, line int, s *symbol) {
	if d.line = line; d.scope.names[name] != nil && name != "_" {
		d.malformed("%s is declared twice", name)
	}
	d.scope.names[name] = s
}

func (d *decoder) declare(v *syntax.Declaration) *symbol {
	if d.line = v.Line; v.Count >= 0 {
		d.scope.runs[v.Name] = v
		return &symbol{decl: v}
	}
	s := d.allocate(v)
	d.define(v.Name, v.Line, s)
	return s
}

// allocate gives a declaration its registers or its part of the frame.
func (d *decoder) allocate(v *syntax.Declaration) *symbol {
	s, f := &symbol{decl: v}, d.fn
	switch {
	case v.Space == "reg" && len(v.Dims) > 0:
		d.malformed("register %s cannot be an array", v.Name)
	case v.Space == "reg" && v.Type == "pred":
		s.register = int32(f.preds)
		f.preds++
	case v.Space == "reg":
		s.register = d.registers
		d.registers += int32(s.registerCount())
	case v.Space == "local" || v.Space == "param":
		s.offset, s.inFrame = alignUp(d.frameTop, v.Align), true
		if d.frameTop = s.offset + v.Size; max(d.frameTop, v.Align) > MaxLocalBytes {
			d.malformed("with %s, local memory passes the limit of %d bytes", v.Name, MaxLocalBytes)
		}
		f.frameBytes, f.frameAlign = max(f.frameBytes, d.frameTop), max(f.frameAlign, v.Align)
		if v.Space == "local" {
			f.localBytes += v.Size
		}
	}
	return s
}

func (d *decoder) declareParams() {
	f := d.fn
	if f.text.Entry {
		for i, v := range f.text.Params {
			if v.Space != "param" {
				d.malformed("kernel parameter %s is not in the .param space", v.Name)
			}
			d.define(v.Name, v.Line, &symbol{decl: v, offset: d.signature.Params[i].Offset})
		}
		return
	}
	for _, v := range f.text.Results {
		f.results = append(f.results, d.formal(v, true))
	}
	for _, v := range f.text.Params {
		f.params = append(f.params, d.formal(v, false))
	}
}

// lookup returns what a name stands for, or nil for a function, a special
// register or an unknown name.
func (d *decoder) lookup(name string) *symbol {
	for sc := d.scope; sc != nil; sc = sc.outer {
		if s := sc.names[name]; s != nil {
			return s
		}
		if v := sc.runHolding(name); v != nil {
			sc.names[name] = d.allocate(v)
			return sc.names[name]
		}
	}
	if v := d.program.variables[name]; v != nil && v.Space != "reg" && v.Space != "param" {
		return &symbol{decl: v}
	}
	return nil
}

func (sc *scope) runHolding(name string) *syntax.Declaration {
	const maxDigits = 9
	for cut := max(len(strings.TrimRight(name, "0123456789")), len(name)-maxDigits); cut < len(name); cut++ {
		if v := sc.runs[name[:cut]]; v != nil {
			if n, _ := strconv.Atoi(name[cut:]); n < v.Count && strconv.Itoa(n) == name[cut:] {
				return v
			}
		}
	}
	return nil
}

func (d *decoder) label(name string) *label {
	if s := d.lookup(name); s != nil && s.label != nil {
		return s.label
	}
	d.malformed("%q is not a label", name)
	return &label{}
}
