package compiler

import (
	"errors"
	"fmt"
	"go/types"
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/frontend"
	"github.com/purecuda/purecuda/internal/compiler/loader"
)

// The limits of every GPU.
const (
	maxParamBytes  = 4096
	maxSharedBytes = 48 << 10
	// hiddenParamBytes is room for a reduction's output, three counts, and the two parameters for errors.
	hiddenParamBytes = 6 * 8
)

const pointerFreeAdvice = "Pass each slice as a parameter of its own, and use indices in place of pointers."

// parameters describes the parameters that follow the indices.
func (p *Package) parameters(in instance) (params []Param, err error) {
	vars := slices.Collect(in.fn.Signature.Params().Variables())
	for i, name := range in.indices {
		if i >= len(vars) || vars[i].Name() != name || !types.Identical(vars[i].Type(), types.Typ[types.Int]) {
			return nil, advised("The indices are the first parameters, in the directive's order.", "parameter %d must be %s int", i+1, name)
		}
	}
	for _, name := range in.shared {
		if name == "_" || !slices.ContainsFunc(vars, func(v *types.Var) bool { return v.Name() == name }) {
			return nil, fmt.Errorf("shared=%s names no parameter", name)
		}
	}
	if in.fn.Signature.Variadic() {
		return nil, advised("Make the last parameter a slice.", "a kernel cannot be variadic")
	}
	for _, v := range vars[len(in.indices):] {
		param, err := p.parameter(v, slices.Contains(in.shared, v.Name()))
		if err == nil && param.Kind == ParamThread && in.verb == verbFor {
			err = advised("Mark the function kernel, and loop with Thread.GridStride.", "the calls of a for kernel are not threads, so it takes no gpu.Thread")
		}
		if err != nil {
			return nil, fmt.Errorf("parameter %s: %w", v.Name(), err)
		}
		params = append(params, param)
	}
	return params, checkSizes(params)
}

func (p *Package) parameter(v *types.Var, shared bool) (Param, error) {
	param := Param{Name: v.Name(), Type: v.Type()}
	switch t := v.Type().Underlying().(type) {
	case *types.Slice:
		param.Kind, param.Elem = ParamSlice, t.Elem()
	case *types.Pointer:
		param.Kind, param.Elem, param.MinLen = ParamPointer, t.Elem(), 1
		if array, ok := t.Elem().Underlying().(*types.Array); ok {
			param.Elem, param.MinLen = array.Elem(), int(array.Len())
		}
	default:
		param.Size = int(loader.Sizes.Sizeof(t))
		named, _ := types.Unalias(v.Type()).(*types.Named)
		switch {
		case !frontend.HasPointers(t):
		case named == nil || named.Obj().Pkg() == nil || named.Obj().Pkg().Path() != frontend.GPUPath:
			return param, advised(pointerFreeAdvice, "the type %s has pointers, and is no slice, pointer or view", p.spell(v.Type()))
		case named.Obj().Name() == "Thread":
			param.Kind, param.Size = ParamThread, 0
		default:
			if param.Kind = ParamView; named.TypeArgs().Len() > 0 {
				param.Elem = named.TypeArgs().At(0)
			}
		}
	}
	switch {
	case param.Elem != nil && frontend.HasPointers(param.Elem):
		return param, advised(pointerFreeAdvice, "device memory cannot hold the type %s, which has pointers", p.spell(param.Elem))
	case !shared:
	case param.Kind == ParamPointer:
		param.Kind = ParamShared
	case param.Kind == ParamSlice && loader.Sizes.Sizeof(param.Elem) > 0:
		param.Kind = ParamSharedSlice
	default:
		return param, errors.New("shared memory must be a pointer, or a slice of elements that are not empty")
	}
	return param, nil
}

func checkSizes(params []Param) error {
	passed, shared, slices := int64(hiddenParamBytes), int64(0), 0
	roundUp := func(n, unit int64) int64 { return (n + unit - 1) / unit * unit }
	for _, param := range params {
		switch param.Kind {
		case ParamValue, ParamView:
			passed += roundUp(min(int64(param.Size), 1<<40), 8)
		case ParamSlice:
			passed += 16
		case ParamPointer:
			passed += 8
		case ParamShared:
			shared += roundUp(min(loader.Sizes.Sizeof(param.Type.Underlying().(*types.Pointer).Elem()), 1<<40), frontend.SharedAlign)
		case ParamSharedSlice:
			slices++
		}
	}
	switch {
	case passed > maxParamBytes:
		return advised("Pass a large value by a pointer to device memory.", "its parameters take %d bytes, and the limit is %d", passed-hiddenParamBytes, maxParamBytes-hiddenParamBytes)
	case shared > maxSharedBytes:
		return advised("A shared slice, whose size the launch gives, can be larger.", "it has %d bytes of static shared memory, and the limit is %d", shared, maxSharedBytes)
	case slices > 1:
		return advised("Make the others pointers to arrays, or cut them from the one slice.", "only one shared parameter can be a slice")
	}
	return nil
}

// checkResult checks the type of what is reduced. A block keeps one for each warp in shared memory.
func (p *Package) checkResult(t types.Type) error {
	const maxBytes = 2048
	if frontend.HasPointers(t) {
		return advised("Use an index in place of a pointer.", "the type %s has pointers, and so cannot be reduced", p.spell(t))
	}
	if frontend.CountScalars(t) > frontend.MaxScalars || loader.Sizes.Sizeof(t) > maxBytes {
		return advised("Add to a slice with gpu.FetchAdd.", "a %s is too large to be reduced: the limit is %d numbers and %d bytes", p.spell(t), frontend.MaxScalars, maxBytes)
	}
	return nil
}
