package syntax

// copier copies one module's syntax for Link. It renames every occurrence of a
// name, those of inner scopes too, so a name that shadowed a symbol still does.
type copier struct {
	*linker
	input     int
	table     map[string]symbol
	names     map[string]string
	files     map[int]int
	locations map[*Location]*Location
}

func mapped[T any](all []T, f func(T) T) (out []T) {
	for _, x := range all {
		out = append(out, f(x))
	}
	return out
}

func (c *copier) name(name string) string {
	if renamed, ok := c.names[name]; ok {
		return renamed
	}
	return name
}

// use is like name, and also notes that the symbol needs a definition.
func (c *copier) use(name string) string {
	if c.table[name].linkage == Extern && c.public[name].linkage == Extern && c.used[name] == 0 {
		c.used[name] = c.input
	}
	return c.name(name)
}

func (c *copier) function(old *Function) *Function {
	f := *old
	f.Name, f.Params, f.Results = c.name(f.Name), mapped(f.Params, c.declaration), mapped(f.Results, c.declaration)
	if f.Body != nil {
		f.Body = c.block(f.Body)
	}
	return &f
}

func (c *copier) declaration(old *Declaration) *Declaration {
	d := *old
	if d.Count < 0 {
		d.Name = c.name(d.Name)
	}
	d.Init = mapped(d.Init, func(datum Datum) Datum {
		datum.Symbol = c.use(datum.Symbol)
		return datum
	})
	return &d
}

func (c *copier) block(b *Block) *Block { return &Block{mapped(b.Statements, c.statement)} }

func (c *copier) statement(s Statement) Statement {
	switch s := s.(type) {
	case *Block:
		return c.block(s)
	case *Declaration:
		return c.declaration(s)
	case *Label:
		return &Label{c.name(s.Name), s.Line}
	case *Targets:
		return &Targets{c.name(s.Name), mapped(s.Names, c.use), s.Line}
	case *Instruction:
		return &Instruction{c.optional(s.Guard), s.Op, s.Modifiers, mapped(s.Operands, c.operand), s.Line, c.location(s.Location)}
	}
	return s
}

func (c *copier) operand(o Operand) Operand {
	o.Name, o.Index, o.Elements = c.use(o.Name), c.optional(o.Index), mapped(o.Elements, c.operand)
	return o
}

func (c *copier) optional(old *Operand) *Operand {
	if old == nil {
		return nil
	}
	o := c.operand(*old)
	return &o
}

func (c *copier) location(at Location) Location {
	at.File = c.files[at.File]
	if old := at.InlinedAt; old != nil {
		if c.locations[old] == nil {
			caller := c.location(*old)
			c.locations[old] = &caller
		}
		at.InlinedAt = c.locations[old]
	}
	return at
}
