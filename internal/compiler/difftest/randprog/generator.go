// Package randprog writes random kernels whose results Go defines, with inputs for them, and reduces those that fail.
//
// Go leaves open the order of the panics, calls and reads within a statement. So a statement here has
// at most one operation that can panic, and a call with effects is a statement of its own.
// Products are rounded or exact, NaN payloads are never seen, and the calls of a for kernel share no written element.
package randprog

import (
	_ "embed" // for Prelude
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/purecuda/purecuda/internal/compiler/difftest/oracle"
)

// Prelude is the file of declarations that all programs share.
//
//go:embed prelude.txt
var Prelude string

const (
	// Suffix ends each name that a program declares, and is nowhere else in it. Replacing it lets programs share a package.
	Suffix = "_0"
	// KernelName is the name of a program's kernel.
	KernelName = "K" + Suffix
	// Tick starts the body of each loop. The oracle puts a call of oracle.Tick there.
	Tick = "/*tick*/"
	// ForSM80 is in the programs that are to be compiled for compute capability 8.0.
	ForSM80 = "// For sm_80."
)

// A Program is a Go file with one kernel, and inputs for it.
type Program struct {
	Source string
	Cases  []oracle.Case

	tree *node // nil unless it was generated
}

// Generate returns the program with that seed.
func Generate(seed uint64) Program {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0x676f707478)), file: &node{isList: true}}
	g.chooseStyle()
	cases := g.kernel()
	return Program{Source: g.file.source(nil), Cases: cases, tree: g.file}
}

type generator struct {
	*rand.Rand
	style
	function
	file    *node
	names   int
	helpers []*callable
	budget  int // of statements
}

// A style is what one program favours. Programs that each use a few features heavily find more than programs that use all evenly.
type style struct {
	palette    []*typ
	statements []func(*generator)
	daring     int // the percentage of indices, divisors and shift counts that nothing keeps in range
	depth      int // of expressions
	noFMA      bool
	records    bool     // the program maps whole elements, whose size is seldom a power of two
	short      bool     // the program is one loop, so that its checks decide the outcome
	probe      bool     // the program is a little arithmetic, on many values at the ends of ranges
	edges      []uint64 // constants and arguments are often near one of these, so that they meet
}

// function is the state of the function that is being written.
type function struct {
	block    *node
	vars     []*variable // in scope
	closures []*callable
	jumps    []string     // the break, continue and goto statements that are allowed here
	leave    func() *node // writes a return
	loops    int          // that enclose the block
	nesting  int          // of functions
	straight bool         // a loop is to have no branches in it
	mayPanic bool         // the statement has no operation yet that can panic
}

// A variable is a name, or an expression that can be used as one.
type variable struct {
	name     string
	typ      *typ
	order    int  // a variable refers only to earlier ones, so none needs the heap
	fixed    bool // it must not be assigned
	readOnly bool // nor must what it refers to
	panics   bool // naming it can panic
	small    bool // it is an integer that is likely to be a valid index
	carry    bool // it is 0 or 1
}

func (g *generator) chooseStyle() {
	g.palette = []*typ{oneOf(g, tInt, tInt, tUint32, tUint64)}
	for range 1 + g.IntN(3) {
		g.palette = append(g.palette, oneOf(g, integers...))
	}
	if g.chance(25) {
		for range oneOf(g, 2, 8) {
			g.palette = append(g.palette, oneOf(g, tFloat32, tFloat64))
		}
		g.noFMA = g.chance(30)
	}
	for range 2 {
		g.edges = append(g.edges, oneOf(g, 0, 1<<7, 1<<8, 1<<15, 1<<16, 1<<31, 1<<31, 1<<64-1<<31, 1<<32, 1<<32, 1<<63, g.Uint64N(100), g.Uint64()))
	}
	g.daring, g.depth = oneOf(g, 0, 0, 0, 4, 15), oneOf(g, 1, 1, 2, 2, 3)
	switch focus := g.IntN(100); {
	case focus < 15:
		g.palette, g.probe, g.daring = []*typ{oneOf(g, tInt, tInt, tInt, tUint64, tInt32, oneOf(g, integers...))}, true, 0
		g.statements = []func(*generator){(*generator).boundedArithmetic, (*generator).orderedChain}
		return
	case focus < 27:
		g.statements = []func(*generator){(*generator).stridedLoop, (*generator).tightLoop}
		g.depth, g.short = 1, true
		return
	case focus < 32:
		g.statements = []func(*generator){(*generator).gridStencil, (*generator).edgeOfTile}
		g.depth, g.short = 1, true
		return
	case focus < 37:
		g.statements, g.records, g.daring = []func(*generator){(*generator).declareScalar}, true, 0
		return
	}
	for _, s := range statementKinds() {
		if g.chance(s.percent) {
			g.statements = append(g.statements, slices.Repeat([]func(*generator){s.write}, s.weight)...)
		}
	}
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) name(prefix string) string {
	g.names++
	return prefix + strconv.Itoa(g.names)
}

// find returns a variable in scope that suits, more often a recent one, or nil.
func (g *generator) find(suits func(*variable) bool) *variable {
	var room [32]*variable
	found := room[:0]
	for _, v := range g.vars {
		if suits(v) {
			found = append(found, v)
		}
	}
	if len(found) == 0 {
		return nil
	}
	return found[max(g.IntN(len(found)), g.IntN(len(found)))]
}

// introduce puts v in scope.
func (g *generator) introduce(v variable) *variable {
	g.names++
	v.order, g.vars = g.names, append(g.vars, &v)
	return &v
}

// emit ends a statement.
func (g *generator) emit(format string, kids ...*node) {
	g.block.kids, g.mayPanic = append(g.block.kids, text(format, kids...)), true
}

// define declares a variable with a value.
func (g *generator) define(t *typ, value *node) *variable {
	name := g.name("v")
	g.emit(name+" := $0; _ = "+name, value)
	return g.introduce(variable{name: name, typ: t})
}

// apart writes statements before the one that is being written.
func (g *generator) apart(write func()) {
	mayPanic := g.mayPanic
	g.mayPanic = true
	write()
	g.mayPanic = mayPanic
}

// panicking returns an expression that can panic, or, if the statement has one, a variable that has its value.
func (g *generator) panicking(t *typ, build func() *node) *node {
	if g.mayPanic {
		g.mayPanic = false
		return build()
	}
	var v *variable
	g.apart(func() { v = g.define(t, g.panicking(t, build)) })
	return expression(t, v.name)
}

// scope returns the block that write fills.
func (g *generator) scope(write func()) *node {
	outer := g.function
	g.block, g.mayPanic = &node{isList: true}, true
	g.vars, g.closures, g.jumps = slices.Clip(g.vars), slices.Clip(g.closures), slices.Clip(g.jumps)
	write()
	block := g.block
	g.function = outer
	return block
}
