package main

import (
	"bytes"
	"debug/dwarf"
	"errors"
	"fmt"
)

// generator turns a header into Go files. Its methods collect their errors in err.
type generator struct {
	header
	byName   map[string]*dwarf.TypedefType
	declared map[string]string // Go name to C name
	files    map[string]*bytes.Buffer
	err      error
}

func newGenerator(h header) *generator {
	g := &generator{
		header:   h,
		byName:   map[string]*dwarf.TypedefType{},
		declared: map[string]string{},
		files:    map[string]*bytes.Buffer{},
	}
	for _, t := range h.typedefs {
		g.byName[t.Name] = t
	}
	return g
}

func (g *generator) failf(format string, args ...any) {
	g.err = errors.Join(g.err, fmt.Errorf(format, args...))
}

func (g *generator) file(name string) *bytes.Buffer {
	if g.files[name] == nil {
		g.files[name] = new(bytes.Buffer)
	}
	return g.files[name]
}

// declare claims and returns the Go name for a C name.
func (g *generator) declare(c string) string {
	name := goName(c)
	if other, taken := g.declared[name]; taken {
		g.failf("%s and %s would both be %s: add the type to renames", other, c, name)
	}
	g.declared[name] = c
	return name
}
