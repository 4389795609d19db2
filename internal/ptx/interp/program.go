package interp

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/purecuda/purecuda/internal/ptx/interp/ieee"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// Program is a module whose variables have memory. It is safe for concurrent use.
type Program struct {
	module    *syntax.Module
	variables map[string]*syntax.Declaration // those outside functions
	regions   map[*syntax.Declaration]Region // of .global and .const variables
	constant  map[uint64]Region              // the .const ones, by base
	functions map[string]int                 // index in module.Functions, of the definition if any
	pointees  map[int]bool                   // the functions whose address is taken

	mu      sync.Mutex
	kernels map[string]*Kernel
}

// Load places m's .global and .const variables through alloc and initialises them.
// After an error, the caller frees what alloc gave.
func Load(m *syntax.Module, alloc func(name string, size, align int) (Region, error)) (*Program, error) {
	if m.AddressSize != 64 {
		return nil, &UnsupportedError{Instruction: fmt.Sprintf(".address_size %d", m.AddressSize), Line: 1}
	}
	p := &Program{
		module: m, variables: map[string]*syntax.Declaration{}, regions: map[*syntax.Declaration]Region{},
		constant: map[uint64]Region{}, functions: map[string]int{}, pointees: map[int]bool{}, kernels: map[string]*Kernel{},
	}
	if err := p.index(); err != nil {
		return nil, err
	}
	declared := slices.Clone(m.Variables)
	for _, f := range m.Functions {
		declared = p.scanBody(f.Body, declared)
	}
	for _, v := range declared {
		if err := p.place(v, alloc); err != nil {
			return nil, err
		}
	}
	for _, v := range declared {
		if err := p.initialise(v); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *Program) index() error {
	for _, v := range p.module.Variables {
		old := p.variables[v.Name]
		if old == nil || old.Linkage == syntax.Extern {
			p.variables[v.Name] = v
		} else if v.Linkage != syntax.Extern {
			return malformed(v.Line, "%s is already defined on line %d", v.Name, old.Line)
		}
	}
	for i, f := range p.module.Functions {
		old, seen := p.functions[f.Name]
		if !seen || p.module.Functions[old].Body == nil {
			p.functions[f.Name] = i
		} else if f.Body != nil {
			return malformed(f.Line, "%s is already defined on line %d", f.Name, p.module.Functions[old].Line)
		}
	}
	for alias, name := range p.module.Aliases {
		if i, ok := p.functions[name]; ok && p.module.Aliases[name] == "" {
			p.functions[alias] = i
		}
	}
	return nil
}

// scanBody notes the function addresses that a body takes, and appends its variables.
func (p *Program) scanBody(body *syntax.Block, declared []*syntax.Declaration) []*syntax.Declaration {
	if body == nil {
		return declared
	}
	for _, s := range body.Statements {
		switch s := s.(type) {
		case *syntax.Block:
			declared = p.scanBody(s, declared)
		case *syntax.Declaration:
			declared = append(declared, s)
		case *syntax.Instruction:
			for _, o := range s.Operands {
				if i, ok := p.functions[o.Name]; ok && s.Op != "call" {
					p.pointees[i] = true
				}
			}
		}
	}
	return declared
}

func (p *Program) place(v *syntax.Declaration, alloc func(string, int, int) (Region, error)) error {
	if v.Linkage == syntax.Extern || v.Space != "global" && v.Space != "const" || strings.HasSuffix(v.Type, "ref") {
		return nil
	}
	r, err := alloc(v.Name, v.Size, v.Align)
	if err != nil {
		return fmt.Errorf("variable %s of %d bytes: %w", v.Name, v.Size, err)
	}
	if len(r.Data) < v.Size {
		return fmt.Errorf("variable %s of %d bytes was given %d", v.Name, v.Size, len(r.Data))
	}
	r.Data = r.Data[:v.Size]
	clear(r.Data)
	p.regions[v] = r
	if v.Space == "const" {
		p.constant[r.Base] = r
	}
	return nil
}

func (p *Program) initialise(v *syntax.Declaration) error {
	r, placed := p.regions[v]
	if !placed {
		return nil
	}
	t := dtypes[v.Type]
	for _, datum := range v.Init {
		if t == nil || t == pred || t == b128 {
			return malformed(v.Line, "a .%s variable cannot have an initialiser", v.Type)
		}
		value := datum.Value.Bits
		if datum.Symbol == "" {
			value = immediate(datum.Value, t)
		} else if target, ok := p.regions[p.variables[datum.Symbol]]; ok {
			value += target.Base
		} else if i, ok := p.functions[datum.Symbol]; ok {
			p.pointees[i] = true
			value += functionAddress(i)
		} else {
			return malformed(v.Line, "%s is initialised with %s, which is not a function or a .global or .const variable", v.Name, datum.Symbol)
		}
		if datum.Mask != 0 {
			value = value & datum.Mask >> bits.TrailingZeros64(datum.Mask)
		}
		poke(r.Data, uint64(datum.Offset), t.size(), value)
	}
	return nil
}

// immediate returns the bits of a constant used as a value of type t.
func immediate(c syntax.Constant, t *dtype) uint64 {
	switch {
	case c.Kind == syntax.Float32 && t.bits >= 32, c.Kind == syntax.Float64 && t.bits == 64:
		return c.Bits // the driver does not widen 0f3F800000 for an f64
	case t.isFloat() && t.parts == 1:
		return t.format.Round(c.Float(), ieee.NearestEven)
	case c.Kind == syntax.Float64:
		return uint64(math.Float32bits(float32(c.Float())))
	}
	return c.Bits
}

// Variable returns the memory of a .global or .const variable.
func (p *Program) Variable(name string) (Region, bool) {
	r, ok := p.regions[p.variables[name]]
	return r, ok
}

// Kernel decodes a kernel and its callees. The error is an *UnsupportedError for
// PTX that the interpreter does not run, and a *syntax.Error for PTX that is
// wrong. Neither affects the module's other kernels.
func (p *Program) Kernel(name string) (*Kernel, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if k := p.kernels[name]; k != nil {
		return k, nil
	}
	i, ok := p.functions[name]
	if !ok || !p.module.Functions[i].Entry || p.module.Functions[i].Body == nil {
		return nil, fmt.Errorf("the module has no kernel %q", name)
	}
	k, err := link(p, i)
	if err != nil {
		return nil, err
	}
	p.kernels[name] = k
	return k, nil
}

// indirectTargets lists the device functions that a pointer could lead to.
func (p *Program) indirectTargets() []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.pointees)), func(i int) bool { return p.module.Functions[i].Entry })
}
