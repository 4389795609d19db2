package interp

import (
	"regexp"
	"strconv"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
	"github.com/purecuda/purecuda/internal/ptx/syntax/demangle"
)

// sharedVariable is a part of block.shared.
type sharedVariable struct {
	name        string
	start, size int
}

// reservedShared is where the driver lets cooperative groups keep the barriers of
// tiles wider than a warp. It starts as zeros, and counts against no limit.
var reservedShared = &syntax.Declaration{Name: "the shared memory reserved for cooperative groups", Size: 288}

// sharedAddress gives a .shared variable its place on first use.
func (d *decoder) sharedAddress(v *syntax.Declaration) uint64 {
	index, ok := d.sharedAt[v]
	if !ok && v.Linkage != syntax.Extern {
		index = d.placeShared(v)
	}
	return uint64(index+1) * sharedSpacing
}

func (d *decoder) placeShared(v *syntax.Declaration) (index int) {
	placed := sharedVariable{sourceName(v.Name), d.sharedEnd, v.Size}
	if v == reservedShared {
		d.reserved = placed
	} else if total := alignUp(d.sharedBytes, v.Align) + v.Size; total <= MaxSharedBytes && len(d.shared) <= MaxSharedVariables {
		d.sharedBytes = total
	} else {
		d.malformed("with %s, shared memory passes the limit of %d bytes or %d variables", v.Name, MaxSharedBytes, MaxSharedVariables)
		return 0
	}
	d.sharedAt[v] = len(d.shared)
	d.shared, d.sharedEnd = append(d.shared, placed), alignUp(d.sharedEnd+v.Size, maxAccessBytes)
	return d.sharedAt[v]
}

var mangledLocal = regexp.MustCompile(`^_ZZ.*E(\d+)([A-Za-z_]\w*)$`)

// sourceName returns the C++ name of a variable that is declared in a function, such
// as the tile of _ZZ9transposeE4tile. Any other name is demangled.
func sourceName(name string) string {
	if part := mangledLocal.FindStringSubmatch(name); part != nil && part[1] == strconv.Itoa(len(part[2])) {
		return part[2]
	}
	return demangle.Name(name)
}

// sharedVariable returns the variable nearest to an address, or an index of -1.
func (b *block) sharedVariable(addr uint64) (v sharedVariable, index int) {
	k := b.launch.kernel
	switch i := (addr+sharedSpacing/2)/sharedSpacing - 1; {
	case i == 0:
		return sharedVariable{k.shared[0].name, k.sharedEnd, b.launch.SharedBytes}, 0
	case i < uint64(len(k.shared)):
		return k.shared[i], int(i)
	}
	return v, -1
}
