package frontend

import (
	"go/types"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// An emitter adds Go values and structured control flow to an IR function.
type emitter struct {
	k *kernel
	b *ir.Builder
}

func (k *kernel) newEmitter(fn *ir.Func) emitter { return emitter{k, ir.NewBuilder(fn)} }

func (e emitter) word(n int64) *ir.Value { return e.b.Const(ir.I64, n) }

func (e emitter) int32(n int64) *ir.Value { return e.b.Const(ir.I32, n) }

// slot returns memory for a t, which lasts as long as the IR function runs.
func (e emitter) slot(t types.Type) *ir.Value {
	if tuple, ok := t.(*types.Tuple); ok {
		last := tuple.Len() - 1
		return e.alloca(max(offsetOf(t, last)+sizeOf(tuple.At(last).Type()), 1), wordSize)
	}
	return e.alloca(max(sizeOf(t), 1), alignOf(t))
}

func (e emitter) alloca(size, align int64) *ir.Value {
	entry := ir.Builder{Func: e.b.Func, Block: e.b.Func.Entry(), Pos: e.b.Pos}
	return entry.Alloca(size, align)
}

func (e emitter) offset(p *ir.Value, bytes int64) *ir.Value {
	if bytes == 0 {
		return p
	}
	return e.b.Offset(p, bytes)
}

// clear zeroes the t at p.
func (e emitter) clear(p *ir.Value, t types.Type) {
	if size := sizeOf(t); size > 0 {
		e.b.Zero(p, e.word(size), alignOf(t))
	}
}

func (e emitter) zeros(shape []ir.Type) value {
	x := make(value, len(shape))
	for i, t := range shape {
		x[i] = e.b.Const(t, 0)
	}
	return x
}

// zero returns the zero value of t.
func (e emitter) zero(t types.Type) (x value) {
	if tuple, ok := t.(*types.Tuple); ok {
		for part := range tuple.Variables() {
			x = append(x, e.zero(part.Type())...)
		}
		return x
	}
	if inMemory(t) {
		p := e.slot(t)
		e.clear(p, t)
		return value{p}
	}
	return e.zeros(e.k.shapeOf(t))
}

// read returns the t at p.
func (e emitter) read(p *ir.Value, t types.Type) value {
	if inMemory(t) {
		duplicate := e.slot(t)
		e.write(duplicate, t, value{p})
		return value{duplicate}
	}
	return e.readScalars(p, t)
}

// readFixed is read, for memory that stays as it is while the value is in use.
func (e emitter) readFixed(p *ir.Value, t types.Type) value {
	if inMemory(t) {
		return value{p}
	}
	return e.readScalars(p, t)
}

// write stores x, a t, at p.
func (e emitter) write(p *ir.Value, t types.Type, x value) {
	if inMemory(t) {
		e.b.Move(p, x[0], e.word(sizeOf(t)), alignOf(t))
		return
	}
	e.writeScalars(p, t, x)
}

func (e emitter) readScalars(p *ir.Value, t types.Type) (x value) {
	for _, s := range e.k.scalarsOf(t) {
		x = append(x, e.b.Load(s.typ, e.offset(p, s.offset)))
	}
	return x
}

func (e emitter) writeScalars(p *ir.Value, t types.Type, x value) {
	for i, s := range e.k.scalarsOf(t) {
		e.b.Store(e.offset(p, s.offset), x[i])
	}
}

// address returns where a copy of x is.
func (e emitter) address(x value, t types.Type) *ir.Value {
	if inMemory(t) {
		return x[0]
	}
	p := e.slot(t)
	e.write(p, t, x)
	return p
}

// toScalars returns all the scalars of x, even if it is in memory. fromScalars undoes that.
func (e emitter) toScalars(x value, t types.Type) value {
	if inMemory(t) {
		return e.readScalars(x[0], t)
	}
	return x
}

func (e emitter) fromScalars(x value, t types.Type) value {
	if !inMemory(t) {
		return x
	}
	p := e.slot(t)
	e.writeScalars(p, t, x)
	return value{p}
}

// An edge is a jump that is yet to be made, with the value that it carries.
type edge struct {
	from  *ir.Block
	value value
}

// join goes on in a new block that the edges jump to, and returns the value that they bring.
func (e emitter) join(shape []ir.Type, edges []edge) value {
	if len(edges) == 1 {
		e.b.Block = edges[0].from
		return edges[0].value
	}
	next := e.b.Func.NewBlock()
	for _, in := range edges {
		e.b.Block = in.from
		e.b.Jump(next)
	}
	if e.b.Block = next; len(edges) == 0 {
		return e.zeros(shape)
	}
	phis := e.phis(shape)
	for _, in := range edges {
		addIncoming(phis, in)
	}
	return phis
}

func (e emitter) phis(shape []ir.Type) (phis value) {
	for _, t := range shape {
		phis = append(phis, e.b.Phi(t))
	}
	return phis
}

func addIncoming(phis value, in edge) {
	for i, phi := range phis {
		phi.AddIncoming(in.from, in.value[i])
	}
}

func (x value) shape() (shape []ir.Type) {
	for _, part := range x {
		shape = append(shape, part.Type)
	}
	return shape
}

// when emits code that runs only if cond holds. It returns that code's value, or else otherwise.
func (e emitter) when(cond *ir.Value, otherwise value, then func() value) value {
	yes, no := e.b.Func.NewBlock(), e.b.Func.NewBlock()
	e.b.If(cond, yes, no)
	e.b.Block = yes
	x := then()
	return e.join(otherwise.shape(), []edge{{e.b.Block, x}, {no, otherwise}})
}

// onlyIf is when, for code without a value.
func (e emitter) onlyIf(cond *ir.Value, then func()) {
	e.when(cond, nil, func() value {
		then()
		return nil
	})
}

// loop emits for i := start; i < end; i++ { state = body(i, state) }, and returns the last state.
func (e emitter) loop(start, end *ir.Value, state value, body func(i *ir.Value, state value) value) value {
	before, header, inside, after := e.b.Block, e.b.Func.NewBlock(), e.b.Func.NewBlock(), e.b.Func.NewBlock()
	e.b.Jump(header)
	e.b.Block = header
	first := append(value{start}, state...)
	phis := e.phis(first.shape())
	addIncoming(phis, edge{before, first})
	e.b.If(e.b.Op(ir.OpLtS, phis[0], end), inside, after)
	e.b.Block = inside
	state = body(phis[0], phis[1:])
	addIncoming(phis, edge{e.b.Block, append(value{e.b.Op(ir.OpAdd, phis[0], e.b.Const(start.Type, 1))}, state...)})
	e.b.Jump(header)
	e.b.Block = after
	return phis[1:]
}
