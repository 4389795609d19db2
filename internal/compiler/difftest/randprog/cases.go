package randprog

import (
	"github.com/purecuda/purecuda/internal/compiler/difftest/oracle"
)

const casesPerProgram = 4

func (g *generator) cases(k *kernel) (cases []oracle.Case) {
	if g.probe {
		return []oracle.Case{g.probeCase(k)}
	}
	firstFit := g.IntN(12)
	for n := range casesPerProgram {
		last := n == casesPerProgram-1
		c := oracle.Case{Reduce: k.reduce, Counts: g.counts(k.indices)}
		if k.indices > 0 && g.chance(30) {
			c.Turns = 4
		}
		calls := 1
		for _, count := range c.Counts {
			calls *= count
		}
		var shrinkable []int
		for _, p := range k.params {
			switch {
			case p.name == "width":
				c.Args = append(c.Args, word(c.Counts[0]))
			case p.name == "height":
				c.Args = append(c.Args, word(c.Counts[1]))
			case p.shared:
				c.Args = append(c.Args, oracle.Arg{Shared: true, Len: 20 + g.IntN(30), ElemSize: p.typ.elem.size()})
			case !p.typ.isReference():
				c.Args = append(c.Args, g.valueArg(p, last))
			default:
				c.Args = append(c.Args, g.memoryArg(&c, k, p, calls))
				if p.typ.kind == kindSlice {
					shrinkable = append(shrinkable, len(c.Args))
				}
			}
		}
		if n < len(shrinkable) && !last && (calls == 1 || n == 0 && calls < 100) {
			c.Fit = shrinkable[(firstFit+n)%len(shrinkable)]
		} else if last && len(shrinkable) > 0 && g.chance(50) {
			a := &c.Args[oneOf(g, shrinkable...)-1]
			a.Len = oneOf(g, 0, 1, a.Len-1, g.IntN(a.Len+1))
		}
		cases = append(cases, c)
	}
	return cases
}

func (g *generator) probeCase(k *kernel) oracle.Case {
	const calls = 512
	c := oracle.Case{Counts: []int{calls}}
	near := append([]uint64{0, 0, 1 << 31, 1<<64 - 1<<31, 1 << 32, 1 << 63, g.Uint64()}, g.edges...)
	for i, p := range k.params {
		size := p.typ.elem.size()
		c.Args = append(c.Args, oracle.Arg{Buffer: i, Len: calls, ElemSize: size})
		c.Buffers = append(c.Buffers, oracle.Buffer{Seed: uint64(i), Width: size, Near: near})
	}
	return c
}

func (g *generator) counts(indices int) []int {
	switch {
	case indices == 0:
		return nil
	case indices > 1:
		return []int{oneOf(g, 1, 3, 7, 34), oneOf(g, 1, 2, 3, 10), 1 + g.IntN(2)}[:indices]
	case g.records && g.chance(60), g.chance(3):
		return []int{oneOf(g, 128, 150, 257, 515, 600, 1100)}
	case g.records && g.chance(10):
		return []int{4200}
	}
	return []int{oneOf(g, 1, 1+g.IntN(8), 16, 32, 1+g.IntN(70), 1+g.IntN(70))}
}

func word(n int) oracle.Arg { return oracle.Arg{Words: []uint64{uint64(n)}} }

// valueArg returns a value for p. If wild is set, even one that should be small may be anything.
func (g *generator) valueArg(p param, wild bool) oracle.Arg {
	number := p.typ.first()
	switch {
	case p.small && wild && g.chance(40):
		return word(oneOf(g, -1, -2, 1<<31, 1<<32, 1<<32+2, 1<<61, 1<<62, 1<<63-1, -1<<63, int(oracle.IntBits(g.Rand, 8))))
	case p.name == "m":
		return word(g.IntN(4))
	case p.small:
		return word(g.IntN(14))
	case number.kind == kindBool:
		return word(g.IntN(2))
	case number.kind == kindInt && g.chance(40):
		return oracle.Arg{Words: []uint64{g.nearEdge(), g.Uint64()}}
	case number.kind == kindFloat:
		return oracle.Arg{Words: []uint64{oracle.FloatBits(g.Rand, number.size()), g.Uint64()}}
	}
	return oracle.Arg{Words: []uint64{oracle.IntBits(g.Rand, number.size()), g.Uint64()}}
}

// memoryArg places the next argument of c: often in the memory of an earlier one, and often not at a multiple of 16 bytes.
func (g *generator) memoryArg(c *oracle.Case, k *kernel, p param, calls int) oracle.Arg {
	number := p.typ.elem.first()
	align := number.size()
	a := oracle.Arg{ElemSize: p.typ.elem.size(), Len: 40 + g.IntN(8)}
	switch {
	case p.typ.kind == kindPointer:
		a.Len = 1
	case p.stride > 0:
		a.Len = calls*p.stride + oneOf(g, 0, 0, 1, 20)
	case k.indices > 0:
		a.Len = max(a.Len, calls+oneOf(g, 3, 3, 20))
	}
	for _, i := range g.Perm(len(c.Args)) {
		other, theirs := c.Args[i], k.params[i]
		if !other.InBuffer() || g.chance(50) {
			continue
		}
		// Integers of any widths may share memory, but a float only with its like.
		if held := theirs.typ.elem.first(); held != number && (held.kind == kindFloat || number.kind == kindFloat) {
			continue
		}
		a.Buffer, a.Offset = other.Buffer, other.Offset+align*oneOf(g, 0, 0, 1, 2, 3, 4)
		if calls > 1 && (p.stride > 0 || theirs.stride > 0) {
			a.Offset = g.raceFreeOffset(c, k, p, a, i, calls)
		}
		if a.Offset >= 0 && a.Offset%align == 0 && (calls == 1 || !races(c, k, p, a, calls)) {
			return a
		}
	}
	a.Buffer, a.Offset = len(c.Buffers), align*oneOf(g, 0, 0, 0, 0, 1, 2, 3)
	c.Buffers = append(c.Buffers, oracle.Buffer{Seed: g.Uint64N(1000), Width: align, Float: number.kind == kindFloat, Small: g.chance(20)})
	return a
}

// raceFreeOffset proposes a place for a near the argument i: in step with it, or just after the part of it that is used.
func (g *generator) raceFreeOffset(c *oracle.Case, k *kernel, p param, a oracle.Arg, i, calls int) int {
	other := c.Args[i]
	if theirs := k.params[i]; theirs.stride > 0 && g.chance(25) {
		return other.Offset + calls*theirs.stride*other.ElemSize
	}
	return other.Offset + a.ElemSize*g.IntN(p.stride-p.owned+1)
}

// races reports whether, with a as the argument for p, two calls could touch one byte that is not only read.
func races(c *oracle.Case, k *kernel, p param, a oracle.Arg, calls int) bool {
	end := func(p param, a oracle.Arg) int {
		if p.stride == 0 {
			return a.End()
		}
		return a.Offset + calls*p.stride*a.ElemSize
	}
	for i, b := range c.Args {
		q := k.params[i]
		if !b.InBuffer() || b.Buffer != a.Buffer || p.stride == 0 && q.stride == 0 || end(p, a) <= b.Offset || end(q, b) <= a.Offset {
			continue
		}
		// Both must stay within one window for each call.
		step := p.stride * a.ElemSize
		if step != q.stride*b.ElemSize || max(a.Offset+p.owned*a.ElemSize, b.Offset+q.owned*b.ElemSize)-min(a.Offset, b.Offset) > step {
			return true
		}
	}
	return false
}
