package interp

import "slices"

const (
	sectorBytes = 32 // global memory is read and written in these
	banks       = 32 // of shared memory; consecutive words are in consecutive banks
	bankBytes   = 4
)

// request is one instruction's access to one space, by the lanes of a warp.
type request struct {
	kind  accessKind
	size  uint64
	lanes mask
	addrs vec
}

func (r *request) add(lane int, addr uint64) { r.lanes, r.addrs[lane] = r.lanes|laneMask(lane), addr }

// units returns the address of each lane of m in units of the given size, sorted.
func (r *request) units(m mask, size uint64, into *vec) []uint64 {
	all := into[:0]
	for ; m != 0; m = m.rest() {
		all = append(all, r.addrs[m.first()]/size)
	}
	slices.Sort(all)
	return all
}

// sectors returns how many the request touches, and how many would hold its bytes.
func (r *request) sectors() (touched, ideal int) {
	var scratch vec
	bytes := len(slices.Compact(r.units(r.lanes, r.size, &scratch))) * int(r.size)
	for m := r.lanes; m != 0; {
		pass := r.nextPass(m)
		touched += len(slices.Compact(r.units(pass, sectorBytes, &scratch)))
		m &^= pass
	}
	return touched, (bytes + sectorBytes - 1) / sectorBytes
}

// nextPass returns the lanes of m that are served together: all of them, except that atomics on one address take turns.
func (r *request) nextPass(m mask) (pass mask) {
	if r.kind != updates {
		return m
	}
	for m != 0 {
		pass |= laneMask(m.first())
		m &^= r.addrs.equal(r.addrs[m.first()], u64.ones, m)
	}
	return pass
}

// bankConflicts returns how many more passes the request takes than it would if no two of its words were in one bank.
//
// A pass serves 128 bytes: the whole warp for words, each half of it for 8 bytes a lane, and each quarter for 16.
// Lanes that load or store the same word share it. A load in which neighbours pair up serves twice the lanes.
func (r *request) bankConflicts() (conflicts int) {
	width := max(r.size, bankBytes)
	together := banks * bankBytes / int(width)
	if width > bankBytes && r.kind == reads && (r.pairsShare(1) || r.pairsShare(2)) {
		together *= 2
	}
	for first := 0; first < warpSize; first += together {
		var scratch vec
		var depth [banks]int
		units := r.units(r.lanes&(mask(lowBits(uint8(together)))<<first), width, &scratch)
		if r.kind != updates {
			units = slices.Compact(units)
		}
		for _, unit := range units {
			depth[unit*width/bankBytes%banks]++
		}
		conflicts += max(slices.Max(depth[:])-1, 0)
	}
	return conflicts
}

// pairsShare reports whether all lanes whose numbers differ only in the given bit have the same address.
func (r *request) pairsShare(bit int) bool {
	for m := r.lanes; m != 0; m = m.rest() {
		if lane := m.first(); r.lanes.has(lane^bit) && r.addrs[lane] != r.addrs[lane^bit] {
			return false
		}
	}
	return true
}
