package frontend

import (
	"fmt"
	"go/constant"
	"go/types"
	"math"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// A constantVariable is a package variable as read-only data, or the reason why it cannot be that.
type constantVariable struct {
	object  *object
	refusal *reason
	deep    bool // it points at memory that Go code could write
}

const passItAdvice = "Pass its value as a parameter, or give it a constant initialiser and never write it."

func (k *kernel) constantVariable(g *ssa.Global) *constantVariable {
	if c := k.constants[g]; c != nil {
		return c
	}
	c := &constantVariable{}
	k.constants[g] = c
	name, t := g.Pkg.Pkg.Name()+"."+g.Name(), elemOf(g.Type())
	refuse := func(format string, args ...any) *constantVariable {
		c.refusal = &reason{message: "the package variable " + name + " " + fmt.Sprintf(format, args...), advice: passItAdvice}
		return c
	}
	pkg := k.source.Package(g.Pkg.Pkg)
	if err, broken := pkg.Broken[g.Object()]; broken {
		c.refusal = brokenCode(err)
		return c
	}
	e := &evaluator{kernel: k, info: pkg.Info, variable: c}
	data := e.allocate(name, t)
	if sizeOf(t) == 0 {
		c.object = data.object
		return c
	}
	if text, ok := runtimeErrors[g.String()]; ok {
		e.pointAt(data, k.constantBox(types.Typ[types.String], constant.MakeString(text)))
		c.object = data.object
		return c
	}
	var init *types.Initializer
	if !pkg.HostOnly {
		if i := slices.IndexFunc(pkg.Info.InitOrder, func(init *types.Initializer) bool { return init.Lhs[0] == g.Object() && len(init.Lhs) == 1 }); i >= 0 {
			init = pkg.Info.InitOrder[i]
		}
	}
	isConstant := init != nil && !e.tooLarge && e.evaluate(data, t, init.Rhs)
	switch {
	case e.tooLarge:
		return refuse("has more than %d bytes", maxConstantBytes)
	case !isConstant:
		return refuse("has no constant initialiser")
	}
	if w := k.firstWrite(g, c.deep); w != nil && w.certain {
		return refuse("is written at %s", k.position(w.pos))
	} else if w != nil {
		return refuse("may be written by way of %s", k.position(w.pos))
	}
	c.object = data.object
	return c
}

// runtimeErrors has the variables that the linker sets, with their messages.
var runtimeErrors = map[string]string{
	"math/bits.divideError":   divideByZero,
	"math/bits.overflowError": "runtime error: integer overflow",
}

func (e *evaluator) putConstant(p place, t types.Type, c constant.Value) {
	if is(t, types.IsString) {
		if text := constant.StringVal(c); text != "" {
			e.pointAt(p, e.stringObject(text))
			p.field(wordSize).put(uint64(len(text)), wordSize)
		}
		return
	}
	for i, s := range e.scalarsOf(t) {
		p.field(s.offset).put(constantBits(c, t, i), s.typ.Size())
	}
}

// constantBits returns a bool or a number as its bits. Part 1 is the imaginary part.
func constantBits(c constant.Value, t types.Type, part int) uint64 {
	size := sizeOf(t)
	switch {
	case is(t, types.IsBoolean):
		if constant.BoolVal(c) {
			return 1
		}
		return 0
	case is(t, types.IsInteger) || isUnsafePointer(t):
		if x, exact := constant.Int64Val(constant.ToInt(c)); exact {
			return uint64(x)
		}
		x, _ := constant.Uint64Val(constant.ToInt(c))
		return x
	case is(t, types.IsComplex):
		size /= 2
	}
	if part == 0 {
		c = constant.Real(c)
	} else {
		c = constant.Imag(c)
	}
	// A constant that rounds to zero is +0, whatever its sign.
	if size == 4 {
		x, _ := constant.Float32Val(c)
		return uint64(math.Float32bits(x + 0))
	}
	x, _ := constant.Float64Val(c)
	return math.Float64bits(x + 0)
}

// stringObject returns the bytes of text, which a zero follows for printf.
func (k *kernel) stringObject(text string) *object {
	if k.strings[text] == nil {
		k.strings[text] = &object{data: &ir.Global{Name: "string", Size: int64(len(text)) + 1, Align: 1, Data: append([]byte(text), 0)}}
	}
	return k.strings[text]
}

// constantBox returns the box of an interface that holds c, or the zero t if c is nil.
func (k *kernel) constantBox(t types.Type, c constant.Value) *object {
	e := &evaluator{kernel: k}
	box := e.allocate("interface", t)
	box.object.dynamic = t
	if c != nil {
		e.putConstant(box, t, c)
		if c.Kind() == constant.String && types.Unalias(t) == t.Underlying() {
			text := constant.StringVal(c)
			box.object.text = &text
		}
	}
	return box.object
}
