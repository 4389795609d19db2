package ir

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Verify tidies f and checks its form, its types, and that definitions dominate uses.
func Verify(f *Func) error {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == OpPhi && len(v.Args) != len(v.Blocks) {
				return fmt.Errorf("%s: %v: a phi needs one operand for each block", f.Name, b)
			}
			for _, to := range v.Blocks {
				if v.Op != OpPhi && !isTerminated(to) {
					return fmt.Errorf("%s: %v has no terminator", f.Name, to)
				}
			}
		}
	}
	if !isTerminated(f.Entry()) {
		return fmt.Errorf("%s: the entry has no terminator", f.Name)
	}
	f.Tidy()
	if len(f.Entry().Preds) > 0 {
		return fmt.Errorf("%s: a jump to the entry", f.Name)
	}
	dom := f.Dominators()
	place := map[*Value]int{}
	for _, b := range f.Blocks {
		for i, v := range b.Values {
			place[v] = i
		}
	}
	for _, b := range f.Blocks {
		for i, v := range b.Values {
			err := errors.Join(verifyPlace(v, i), verifyOperands(v, dom, place), verifySignature(v))
			if err == nil {
				err = verifyOp(v)
			}
			if err != nil {
				return fmt.Errorf("%s: %v: %s (%v): %w", f.Name, b, v.LongString(), v.Pos, err)
			}
		}
	}
	return nil
}

func isTerminated(b *Block) bool { return len(b.Values) > 0 && b.Terminator().Op.IsTerminator() }

func verifyPlace(v *Value, i int) error {
	b := v.Block
	if v.Op.IsTerminator() != (i == len(b.Values)-1) {
		return errors.New("a terminator must be last")
	}
	if v.Op != OpPhi {
		return nil
	}
	if i > 0 && b.Values[i-1].Op != OpPhi {
		return errors.New("phis must be first")
	}
	if len(v.Args) != len(b.Preds) || len(v.Blocks) != len(b.Preds) ||
		slices.ContainsFunc(b.Preds, func(p *Block) bool { return !slices.Contains(v.Blocks, p) }) {
		return fmt.Errorf("want one operand for each of %v", b.Preds)
	}
	return nil
}

func verifyOperands(v *Value, dom *DomTree, place map[*Value]int) error {
	for i, a := range v.Args {
		if a.Op == OpConst || a.Op == OpGlobal {
			if v.Block.Func.constants[constant{a.Type, a.Aux, a.Global}] != a {
				return fmt.Errorf("%v is another function's constant", a)
			}
			continue
		}
		at, ok := place[a]
		switch {
		case !ok:
			return fmt.Errorf("%v is not in the function", a)
		case v.Op == OpPhi:
			ok = i < len(v.Blocks) && dom.Dominates(a.Block, v.Blocks[i])
		case a.Block == v.Block:
			ok = at < place[v]
		default:
			ok = dom.Dominates(a.Block, v.Block)
		}
		if !ok {
			return fmt.Errorf("%v does not dominate this use", a)
		}
	}
	return nil
}

func verifySignature(v *Value) error {
	sig, variadic := strings.CutSuffix(ops[v.Op].signature, "*")
	types := append([]Type{v.Type}, typesOf(v.Args)...)
	if len(types) < len(sig) || len(types) > len(sig) && !variadic {
		return fmt.Errorf("want %d operands", len(sig)-1)
	}
	same := Void
	for i := range len(sig) {
		t := types[i]
		if want, ok := fixedType(sig[i]); ok {
			if t != want {
				return fmt.Errorf("have %v, want %v", t, want)
			}
			continue
		}
		if !inClass(sig[i], t) {
			return fmt.Errorf("cannot take or give %v", t)
		}
		if sig[i] >= 'a' {
			if same != Void && same != t {
				return fmt.Errorf("mixes %v and %v", same, t)
			}
			same = t
		}
	}
	return nil
}

func inClass(letter byte, t Type) bool {
	switch letter {
	case 'i', 'I':
		return t.IsInt()
	case 'w':
		return t == I32 || t == I64
	case 'l':
		return t.IsInt() || t == Bool
	case 'e':
		return t.IsInt() || t == Bool || t == Ptr
	case 'f', 'F':
		return t.IsFloat()
	case 'n':
		return t == I32 || t == I64 || t.IsFloat()
	}
	return t != Void
}

func typesOf(values []*Value) []Type {
	types := make([]Type, len(values))
	for i, v := range values {
		types[i] = v.Type
	}
	return types
}

// verifyOp checks what a signature cannot say.
func verifyOp(v *Value) error {
	f, ok := v.Block.Func, true
	switch v.Op {
	case OpPhi:
		ok = !slices.ContainsFunc(v.Args, func(a *Value) bool { return a.Type != v.Type })
	case OpParam:
		if ok = v.Aux >= 0 && int(v.Aux) < len(f.Params); ok {
			p := f.Params[v.Aux]
			ok = p.Type == v.Type || p.Type == Void && v.Off+v.Type.Size() <= p.Size
		}
	case OpResult:
		from := v.Args[0]
		ok = from.hasResults()
		if from.Callee != nil {
			ok = v.Aux >= 0 && int(v.Aux) < len(from.Callee.Results) && from.Callee.Results[v.Aux] == v.Type
		}
	case OpTrunc:
		ok = v.Type < v.Args[0].Type
	case OpZeroExt, OpSignExt:
		ok = v.Type > v.Args[0].Type
	case OpBitcast:
		ok = v.Type.Size() == v.Args[0].Type.Size() && v.Type != Bool && v.Args[0].Type != Bool
	case OpAddPtr:
		ok = v.Args[1].Type == I64 || v.Space == SharedSpace
	case OpZero, OpMove, OpExtent:
		ok = v.Aux > 0
	case OpCall, OpFor:
		ok = v.Callee != nil && slices.EqualFunc(v.Args, v.Callee.Params, func(a *Value, p Param) bool { return a.Type == p.Type })
	case OpReturn:
		ok = slices.Equal(typesOf(v.Args), f.Results)
	case OpCheck:
		ok = len(v.Args)-1-int(v.Off) <= PayloadWords-PayloadArgs &&
			!slices.ContainsFunc(v.Args[1:], func(a *Value) bool { return a.Type != I64 })
	case OpThreadIdx, OpBlockIdx, OpBlockDim, OpGridDim:
		ok = 0 <= v.Aux && v.Aux < 3
	case OpJump:
		ok = len(v.Blocks) == 1
	case OpIf:
		ok = len(v.Blocks) == 2 && v.Blocks[0] != v.Blocks[1]
	}
	if !ok {
		return errors.New("operands do not fit the operation")
	}
	return nil
}
