package ir

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Parse reads the text that [Print] writes, and returns its last function, verified. It serves tests.
//
// Values and blocks may have any names. A type may be left out of a result if
// [ResultType] knows it, and of a constant if it is I64. An instruction's Pos is its line.
//
//	global table 4 data=01020304
//	global tile 128 shared
//	kernel double ptr
//	entry:
//		p:ptr = param
//		x:i32 = load p
//		y = shl x 1:i32
//		store p y
//		return
func Parse(text string) (*Func, error) {
	p := &parser{funcs: map[string]*Func{}, globals: map[string]*Global{}}
	for i, line := range strings.Split(text, "\n") {
		p.pos = &Pos{File: "ir", Line: i + 1}
		if err := p.line(line); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	if p.b == nil {
		return nil, errors.New("no function")
	}
	if err := p.finish(); err != nil {
		return nil, err
	}
	return p.b.Func, nil
}

type parser struct {
	pos     *Pos
	funcs   map[string]*Func
	globals map[string]*Global
	b       *Builder
	values  map[string]*Value // one that is used before its definition is OpInvalid until then
	blocks  map[string]*Block
}

func (p *parser) line(line string) error {
	code, quoted, hasText := strings.Cut(line, `"`)
	code, _, hasComment := strings.Cut(code, "//")
	words := strings.Fields(code)
	switch {
	case len(words) == 0:
		return nil
	case words[0] == "global" && len(words) > 2:
		return p.global(words[1:])
	case (words[0] == "func" || words[0] == "kernel") && len(words) > 1:
		return p.header(words)
	case p.b == nil:
		return errors.New("want func, kernel or global")
	case len(words) == 1 && strings.HasSuffix(words[0], ":"):
		p.b.Block = p.block(strings.TrimSuffix(words[0], ":"))
		return nil
	}
	v, err := p.instruction(words)
	if err == nil && hasText && !hasComment {
		if quoted, err = strconv.QuotedPrefix(`"` + quoted); err == nil {
			v.Text, err = strconv.Unquote(quoted)
		}
	}
	return err
}

func (p *parser) global(words []string) (err error) {
	g := &Global{Name: words[0], Align: 8, Shared: words[len(words)-1] == "shared"}
	p.globals[g.Name] = g
	if data, ok := strings.CutPrefix(words[len(words)-1], "data="); ok {
		if g.Data, err = hex.DecodeString(data); err != nil {
			return err
		}
	}
	g.Size, err = strconv.ParseInt(words[1], 0, 64)
	return err
}

func (p *parser) header(words []string) error {
	if err := p.finish(); err != nil {
		return err
	}
	f := NewFunc(words[1], nil, nil)
	f.Kernel, f.Pos = words[0] == "kernel", p.pos
	p.b, p.values, p.blocks = NewBuilder(f), map[string]*Value{}, map[string]*Block{}
	results := false
	for _, w := range words[2:] {
		var param Param
		scans := func(format string, into ...any) bool {
			_, err := fmt.Sscanf(w, format, into...)
			return err == nil
		}
		switch t, isType := typeNamed(w); {
		case isType && results:
			f.Results = append(f.Results, t)
		case isType || scans("bytes=%d,%d", &param.Size, &param.Align):
			param.Type = t
			f.Params = append(f.Params, param)
		case w == "->":
			results = true
		case w == "inline":
			f.Inline = true
		case !scans("indices=%d", &f.Indices) && !scans("maxblock=%d", &f.MaxBlock) && !scans("minblocks=%d", &f.MinBlocks) &&
			!scans("block=%d,%d,%d", &f.BlockDim[0], &f.BlockDim[1], &f.BlockDim[2]):
			return fmt.Errorf("unknown word %q", w)
		}
	}
	return nil
}

// finish checks the function that has been read, if there is one.
func (p *parser) finish() error {
	if p.b == nil {
		return nil
	}
	p.funcs[p.b.Func.Name] = p.b.Func
	return Verify(p.b.Func)
}

func typeNamed(name string) (Type, bool) {
	i := slices.Index(typeNames[:], name)
	return Type(max(i, 0)), i >= 0
}

func (p *parser) block(name string) *Block {
	if p.blocks[name] == nil {
		if p.blocks[name] = p.b.Func.Entry(); len(p.blocks) > 1 {
			p.blocks[name] = p.b.Func.NewBlock()
		}
	}
	return p.blocks[name]
}

func (p *parser) value(name string) *Value {
	if p.values[name] == nil {
		p.values[name] = p.b.Func.NewValue(OpInvalid, Void)
	}
	return p.values[name]
}

func (p *parser) instruction(words []string) (*Value, error) {
	v, typeName := p.b.Func.NewValue(OpInvalid, Void), ""
	if len(words) > 2 && words[1] == "=" {
		var name string
		name, typeName, _ = strings.Cut(words[0], ":")
		if v, words = p.value(name), words[2:]; v.Op != OpInvalid {
			return nil, fmt.Errorf("%s is defined twice", name)
		}
	}
	for op := OpParam; op < numOps; op++ {
		if op.String() == words[0] {
			v.Op = op
		}
	}
	if v.Op == OpInvalid {
		return nil, fmt.Errorf("unknown operation %q", words[0])
	}
	for _, w := range words[1:] {
		if err := p.operand(v, w); err != nil {
			return nil, err
		}
	}
	var ok bool
	if v.Type, ok = typeNamed(typeName); typeName == "" {
		v.Type, ok = resultType(v.Op, v.Args)
	}
	if !ok {
		return nil, fmt.Errorf("%v needs a type", v.Op)
	}
	v.Block, v.Pos = p.b.Block, p.pos
	v.Block.Values = append(v.Block.Values, v)
	return v, nil
}

func (p *parser) operand(v *Value, w string) (err error) {
	switch key, text, _ := strings.Cut(w, "="); {
	case key == "aux":
		v.Aux, err = strconv.ParseInt(text, 0, 64)
	case key == "off":
		v.Off, err = strconv.ParseInt(text, 0, 64)
	case key == "space":
		for v.Space = ConstSpace; v.Space > Generic && v.Space.String() != text; {
			v.Space--
		}
	case w[0] == '^':
		v.Blocks = append(v.Blocks, p.block(w[1:]))
	case w[0] == '@' && p.funcs[w[1:]] != nil:
		v.Callee = p.funcs[w[1:]]
	case w[0] == '$' && p.globals[w[1:]] != nil:
		v.Args = append(v.Args, p.b.Func.GlobalAddr(p.globals[w[1:]]))
	case w[0] == '@' || w[0] == '$':
		return fmt.Errorf("%s is not defined above", w)
	case strings.Contains(w, ":") || w[0] == '-' || '0' <= w[0] && w[0] <= '9':
		return p.constant(v, w)
	default:
		v.Args = append(v.Args, p.value(w))
	}
	return err
}

func (p *parser) constant(v *Value, w string) error {
	text, typeName, typed := strings.Cut(w, ":")
	t, _ := typeNamed(typeName)
	switch {
	case !typed:
		t = I64
	case t == Void:
		return fmt.Errorf("%s has no type that a constant can", w)
	case t.IsFloat():
		x, err := strconv.ParseFloat(text, 64)
		v.Args = append(v.Args, p.b.Float(t, x))
		return err
	}
	x, err := strconv.ParseInt(text, 0, 64)
	v.Args = append(v.Args, p.b.Const(t, x))
	return err
}
