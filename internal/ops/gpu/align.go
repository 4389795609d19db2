package gpu

import "math/bits"

// burstBytes is the least that memory moves at once.
const burstBytes = 2 * sectorBytes

// alignment returns the largest power of two, up to limit, that divides x, which may be an alignment mask.
func alignment(x, limit int) int {
	x |= limit
	return x & -x
}

// log2 returns the logarithm of n, rounded down.
func log2(n int) int { return bits.Len(uint(n)) - 1 }

// cutsSectors reports whether addresses with that alignment mask may lie inside a sector.
func cutsSectors(alignMask int) bool { return alignMask%sectorBytes != 0 }
