package syntax

import (
	"math/bits"
	"strconv"
	"strings"
)

// TypeSize returns the bytes in one value of a type such as "u32" or "f16x2", or
// 0 if that is not a type.
func TypeSize(name string) int {
	switch name {
	case "pred":
		return 1
	case "texref", "samplerref", "surfref":
		return 8
	case "bf16", "e4m3x2", "e5m2x2":
		return 2
	case "f16x2", "bf16x2", "u16x2", "s16x2", "tf32":
		return 4
	}
	if len(name) < 2 || !strings.ContainsAny(name[:1], "bsuf") {
		return 0
	}
	return typeBytes[name[1:]]
}

var typeBytes = map[string]int{"8": 1, "16": 2, "32": 4, "64": 8, "128": 16}

func isSpace(text string) bool {
	switch text {
	case ".reg", ".param", ".global", ".const", ".shared", ".local", ".tex":
		return true
	}
	return false
}

// declarations parses a statement such as ".global .u32 a, b[2] = {1, 2};".
func (p *parser) declarations(linkage Linkage) []*Declaration {
	common := p.qualifiers()
	common.Linkage = linkage
	var all []*Declaration
	for more := true; more; more = p.accept(",") {
		d := p.declarator(common)
		if p.accept("=") {
			p.initialiser(d)
		}
		all = append(all, d)
	}
	p.expect(";")
	return all
}

// qualifiers parses all that comes before a declaration's name.
func (p *parser) qualifiers() Declaration {
	d := Declaration{Vector: 1, Count: -1, Line: p.tok.line}
	pointer := false // what follows .ptr describes the memory pointed at
	for p.tok.kind == tokenDotted {
		switch tok := p.next(); {
		case tok.text == ".align":
			if align := p.alignment(); !pointer {
				d.Align = align
			} else if d.Pointee != 0 {
				d.Pointee = align
			}
		case tok.text == ".ptr":
			pointer, d.Pointee = true, 1
		case tok.text == ".v2" || tok.text == ".v4" || tok.text == ".v8":
			d.Vector, _ = strconv.Atoi(tok.text[2:])
		case isSpace(tok.text) && d.Space == "":
			d.Space = tok.text[1:]
		case isSpace(tok.text) && pointer:
			if tok.text != ".global" {
				d.Pointee = 0
			}
		case TypeSize(tok.text[1:]) != 0 && d.Type == "":
			d.Type = tok.text[1:]
		case tok.text != ".attribute" && !p.outline:
			p.failAt(tok.line, "unexpected %v in a declaration", tok)
		case p.at("("):
			p.skipGroup("(", ")")
		}
	}
	if d.Space == "" || d.Type == "" && !p.outline {
		p.unexpected("a state space and a type")
	}
	if d.Align == 0 {
		d.Align = max(TypeSize(d.Type)*d.Vector, 1)
	}
	return d
}

func (p *parser) alignment() int {
	align := p.bounded(p.unary(), "an alignment", MaxAlign)
	if bits.OnesCount(uint(align)) != 1 {
		p.fail("alignment %d is not a power of two", align)
	}
	return align
}

// declarator parses a name with its register count or its dimensions.
func (p *parser) declarator(d Declaration) *Declaration {
	d.Name = p.take(tokenName, "a name")
	if p.accept("<") {
		d.Count = p.bounded(p.unary(), "a register count", MaxRegisters)
		p.expect(">")
	}
	for p.accept("[") {
		n := 0
		if !p.at("]") {
			n = p.bounded(p.expression(), "an array's length", MaxVariableBytes)
		}
		if d.Dims = append(d.Dims, n); len(d.Dims) > MaxNesting {
			p.fail("%s has more than %d dimensions", d.Name, MaxNesting)
		}
		p.expect("]")
	}
	d.Size = p.sizeOf(&d, d.Dims) * d.Vector
	return &d
}

// sizeOf returns the bytes in an array of d's scalar type.
func (p *parser) sizeOf(d *Declaration, dims []int) int {
	size := uint64(TypeSize(d.Type))
	for _, n := range dims {
		high, low := bits.Mul64(size, uint64(n))
		if size = low; high != 0 || size > MaxVariableBytes {
			p.fail("%s is larger than %d bytes", d.Name, uint64(MaxVariableBytes))
			return 0
		}
	}
	return int(size)
}

func (p *parser) initialiser(d *Declaration) {
	unsized := len(d.Dims) > 0 && d.Dims[0] == 0
	switch {
	case strings.HasSuffix(d.Type, "ref"):
		p.skipGroup("{", "}")
		return
	case p.outline && !unsized && p.at("{"):
		p.skipGroup("{", "}")
		return
	case d.Space != "global" && d.Space != "const":
		p.fail("a .%s variable cannot have an initialiser", d.Space)
	}
	dims := append([]int(nil), d.Dims...)
	if d.Vector > 1 {
		dims = append(dims, d.Vector)
	}
	if n := p.elements(d, dims, 0); unsized {
		d.Dims[0], dims[0] = n, n
		d.Size = p.sizeOf(d, dims)
	}
}

// elements parses the values of the sub-array at offset and returns their count.
func (p *parser) elements(d *Declaration, dims []int, offset int) (n int) {
	if len(dims) == 0 {
		datum := p.datum()
		datum.Offset = offset
		d.Init = append(d.Init, datum)
		return 1
	}
	stride := p.sizeOf(d, dims[1:])
	if stride == 0 && d.Type != "" {
		p.fail("only the first dimension of %s may be left out", d.Name)
	}
	p.expect("{")
	p.list("}", func() {
		if n >= dims[0] && dims[0] != 0 {
			p.fail("too many values for %s", d.Name)
		}
		p.elements(d, dims[1:], offset+n*stride)
		n++
	})
	return n
}

// datum parses 1, table+4, generic(table)+4 or 0xFF00(generic(table)+4).
func (p *parser) datum() (d Datum) {
	if p.tok.kind == tokenNumber && p.byteAt(0) == '(' {
		mask, _ := parseLiteral(p.next().text)
		if d.Mask = mask.Bits; d.Mask == 0 || d.Mask != 0xFF<<(bits.TrailingZeros64(d.Mask)&^7) {
			p.fail("a mask must select one byte")
		}
		p.expect("(")
		defer p.expect(")")
	}
	if !p.atName() {
		d.Value = p.expression()
		return d
	}
	if d.Symbol = p.next().text; d.Symbol == "generic" && p.accept("(") {
		d.Symbol, d.Generic = p.take(tokenName, "a variable"), true
		p.expect(")")
	}
	d.Value = p.displacement()
	return d
}

func (p *parser) atName() bool { return p.tok.kind == tokenName && !p.at("WARP_SZ") }

// displacement parses the optional +4 or -4 after a name.
func (p *parser) displacement() (c Constant) {
	if p.at("+") || p.at("-") {
		if c = p.expression(); c.IsFloat() {
			p.fail("an offset must be an integer")
		}
	}
	return c
}
