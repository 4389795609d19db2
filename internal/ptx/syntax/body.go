package syntax

func (p *parser) block() *Block {
	p.nest()
	defer p.unnest()
	b, line := &Block{}, p.tok.line
	for p.expect("{"); !p.accept("}"); {
		switch {
		case p.tok.kind == tokenEOF:
			p.fail("the \"{\" on line %d is never closed", line)
			return b
		case p.at("{"):
			b.Statements = append(b.Statements, p.block())
		case p.at(".extern") || isSpace(p.tok.text):
			for _, d := range p.declarations(p.linkage()) {
				b.Statements = append(b.Statements, d)
			}
		case p.accept(";") || p.annotation():
		case p.tok.kind == tokenName && p.peek().text == ":":
			b.Statements = append(b.Statements, p.labelled())
		default:
			b.Statements = append(b.Statements, p.instruction())
		}
	}
	return b
}

func (p *parser) labelled() Statement {
	name := p.next()
	p.expect(":")
	targets := &Targets{Name: name.text, Line: name.line}
	switch {
	case p.accept(".branchtargets") || p.accept(".calltargets"):
		p.list(";", func() { targets.Names = append(targets.Names, p.take(tokenName, "a label or a function")) })
	case p.accept(".callprototype"):
		p.parameters()
		p.expect("_")
		p.parameters()
		for p.tok.kind == tokenDotted {
			p.tuning(&Function{Name: name.text})
		}
		p.expect(";")
	default:
		return &Label{Name: name.text, Line: name.line}
	}
	return targets
}

func (p *parser) instruction() *Instruction {
	in := &Instruction{Line: p.tok.line, Location: p.location}
	if p.accept("@") {
		in.Guard = &Operand{Negated: p.accept("!"), Name: p.take(tokenName, "a predicate")}
	}
	in.Op = p.take(tokenName, "an instruction")
	for p.tok.kind == tokenDotted {
		in.Modifiers = append(in.Modifiers, p.next().text[1:])
	}
	p.list(";", func() {
		if in.Op == "call" && p.accept("(") {
			in.Operands = append(in.Operands, p.group(List, ")"))
			return
		}
		operand := p.operand()
		if p.accept("|") {
			operand = Operand{Kind: Pair, Elements: []Operand{operand, p.operand()}}
		}
		in.Operands = append(in.Operands, operand)
	})
	return in
}

func (p *parser) operand() Operand {
	p.nest()
	defer p.unnest()
	switch {
	case p.accept("["):
		address := p.group(Address, "]")
		if p.tok.kind == tokenDotted {
			address.Selector = p.next().text[1:]
		}
		return address
	case p.accept("{"):
		return p.group(Vector, "}")
	case p.atName() || (p.at("!") || p.at("-")) && p.peek().kind == tokenName && p.peek().text != "WARP_SZ":
		return p.named()
	}
	return Operand{Kind: Immediate, Value: p.expression()}
}

func (p *parser) group(kind OperandKind, end string) Operand {
	group := Operand{Kind: kind}
	p.list(end, func() { group.Elements = append(group.Elements, p.operand()) })
	return group
}

func (p *parser) named() Operand {
	o := Operand{Negated: p.accept("!"), Minus: p.accept("-"), Name: p.next().text}
	if p.tok.kind == tokenDotted {
		o.Selector = p.next().text[1:]
	}
	if p.accept("[") {
		index := p.operand()
		o.Index = &index
		p.expect("]")
	}
	o.Value = p.displacement()
	return o
}
