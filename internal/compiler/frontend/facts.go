package frontend

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// An object is something that a pointer, a function value or an interface can refer to.
type object struct {
	contents facts
	written  bool

	// One that the code makes has a frame and a site: an Alloc, a MakeClosure or a MakeInterface.
	frame *frame
	site  ssa.Instruction

	fn      *ssa.Function // of a function value; its contents are its bindings
	dynamic types.Type    // of the value that an interface points at
	data    *ir.Global    // of a constant
	text    *string       // of a constant in an interface: how a panic prints it
}

// anywhere is the offset of a pointer that unsafe code has had.
const anywhere = -1

// A target is a place in an object. Here and in facts, all elements of an array or slice count as its first.
type target struct {
	object *object
	offset int64
}

// A fact says that the pointer at an offset in some value or object may point at a target.
type fact struct {
	at int64
	target
}

// facts is a set, in the order in which its members were found.
type facts []fact

func pointerTo(o *object) facts { return facts{{target: target{object: o}}} }

// pointingAtNewObjects returns the facts of a t whose pointers each have an object of their own. It has no interfaces.
func pointingAtNewObjects(t types.Type) (all facts) {
	switch {
	case !HasPointers(t):
	case isA[*types.Array](t):
		return pointingAtNewObjects(elemOf(t))
	case isA[*types.Struct](t):
		for i, f := range fieldsOf(t) {
			all = append(all, pointingAtNewObjects(f.Type()).placedAt(offsetOf(t, i))...)
		}
	default:
		return pointerTo(&object{})
	}
	return all
}

func addOffsets(a, b int64) int64 {
	if a == anywhere || b == anywhere {
		return anywhere
	}
	return a + b
}

// add adds more to the set, and reports whether it grew.
func (fs *facts) add(more facts) (grew bool) {
	for _, f := range more {
		if !slices.Contains(*fs, f) {
			*fs, grew = append(slices.Clip(*fs), f), true
		}
	}
	return grew
}

// placedAt returns the facts of a value that has fs as its part at offset.
func (fs facts) placedAt(offset int64) facts {
	placed := slices.Clone(fs)
	for i := range placed {
		placed[i].at = addOffsets(placed[i].at, offset)
	}
	return placed
}

// part returns the facts of the t at offset.
func (fs facts) part(offset int64, t types.Type) (part facts) {
	if len(fs) == 0 || !HasPointers(t) {
		return nil
	}
	size := sizeOf(t)
	for _, f := range fs {
		if f.at == anywhere || offset == anywhere {
			part = append(part, fact{anywhere, f.target})
		} else if offset <= f.at && f.at < offset+size {
			part = append(part, fact{f.at - offset, f.target})
		}
	}
	return part
}

// advanced returns the facts of the pointer fs plus some bytes.
func (fs facts) advanced(bytes int64) facts {
	moved := slices.Clone(fs)
	for i := range moved {
		moved[i].offset = addOffsets(moved[i].offset, bytes)
	}
	return moved
}

// objects returns those that fs points at and that match, each once.
func (fs facts) objects(match func(*object) bool) (objects []*object) {
	for _, f := range fs {
		if match(f.object) && !slices.Contains(objects, f.object) {
			objects = append(objects, f.object)
		}
	}
	return objects
}

func isFunction(o *object) bool { return o.fn != nil }

func isBox(o *object) bool { return o.dynamic != nil }

// dynamicTypes returns the types that an interface with these facts may hold.
func (fs facts) dynamicTypes() (ts []types.Type) {
	for _, box := range fs.objects(isBox) {
		if !slices.ContainsFunc(ts, func(t types.Type) bool { return types.Identical(t, box.dynamic) }) {
			ts = append(ts, box.dynamic)
		}
	}
	return ts
}

// unboxed returns the facts of the t that an interface with these facts may hold.
func (fs facts) unboxed(t types.Type) (value facts) {
	for _, box := range fs.objects(isBox) {
		if types.Identical(box.dynamic, t) {
			value.add(box.contents)
		}
	}
	return value
}

// visit calls f for each object that can be reached from fs and is not in seen.
func (fs facts) visit(seen map[*object]bool, f func(*object)) {
	for _, next := range fs {
		if o := next.object; !seen[o] {
			seen[o] = true
			f(o)
			o.contents.visit(seen, f)
		}
	}
}
