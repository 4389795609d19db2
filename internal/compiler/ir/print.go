package ir

import (
	"fmt"
	"strings"
)

// String returns v as an operand.
func (v *Value) String() string {
	switch {
	case v.Op == OpGlobal:
		return "$" + v.Global.Name
	case v.Op != OpConst:
		return fmt.Sprintf("v%d", v.ID)
	case v.Type.IsFloat():
		return fmt.Sprintf("%v:%v", v.Float(), v.Type)
	}
	return fmt.Sprintf("%d:%v", v.Aux, v.Type)
}

// LongString returns v as an instruction.
func (v *Value) LongString() string {
	words := []string{v.String() + ":" + v.Type.String(), "=", v.Op.String()}
	if v.Type == Void && !v.hasResults() {
		words = words[2:]
	}
	if v.Callee != nil {
		words = append(words, "@"+v.Callee.Name)
	}
	for _, a := range v.Args {
		words = append(words, a.String())
	}
	for _, b := range v.Blocks {
		words = append(words, "^"+b.String())
	}
	if v.Aux != 0 {
		words = append(words, fmt.Sprintf("aux=%d", v.Aux))
	}
	if v.Off != 0 {
		words = append(words, fmt.Sprintf("off=%d", v.Off))
	}
	if v.Space != Generic {
		words = append(words, "space="+v.Space.String())
	}
	if v.Text != "" {
		words = append(words, fmt.Sprintf("%q", v.Text))
	}
	return strings.Join(words, " ")
}

func (v *Value) hasResults() bool {
	switch v.Op {
	case OpCall, OpFor, OpAddCarry, OpSubBorrow, OpLoadVector, OpAtomicLoadVector:
		return true
	}
	return false
}

// String returns f as text.
func (f *Func) String() string {
	var s strings.Builder
	if f.Kernel {
		s.WriteString("kernel " + f.Name)
	} else {
		s.WriteString("func " + f.Name)
	}
	for _, p := range f.Params {
		if p.Type == Void {
			fmt.Fprintf(&s, " bytes=%d,%d", p.Size, p.Align)
		} else {
			fmt.Fprintf(&s, " %v", p.Type)
		}
	}
	if len(f.Results) > 0 {
		s.WriteString(" ->")
	}
	for _, t := range f.Results {
		fmt.Fprintf(&s, " %v", t)
	}
	if f.BlockDim != [3]int{} {
		fmt.Fprintf(&s, " block=%d,%d,%d", f.BlockDim[0], f.BlockDim[1], f.BlockDim[2])
	}
	if f.MaxBlock > 0 {
		fmt.Fprintf(&s, " maxblock=%d", f.MaxBlock)
	}
	if f.MinBlocks > 0 {
		fmt.Fprintf(&s, " minblocks=%d", f.MinBlocks)
	}
	if f.Indices > 0 {
		fmt.Fprintf(&s, " indices=%d", f.Indices)
	}
	if f.Inline {
		s.WriteString(" inline")
	}
	s.WriteByte('\n')
	for _, b := range f.Blocks {
		fmt.Fprintf(&s, "%v:\n", b)
		var last string
		for _, v := range b.Values {
			s.WriteString("\t" + v.LongString())
			if v.Pos != nil && v.Pos.String() != last {
				last = v.Pos.String()
				s.WriteString(" // " + last)
			}
			s.WriteByte('\n')
		}
	}
	return s.String()
}

// Print returns f and every function that it reaches as text.
func Print(f *Func) string {
	var texts []string
	for _, g := range f.Reachable() {
		texts = append(texts, g.String())
	}
	return strings.Join(texts, "\n")
}
