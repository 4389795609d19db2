package intmath

import "testing"

func TestSmallDivisor(t *testing.T) {
	const limit = 1 << 15
	for d := uint32(1); d < limit; d++ {
		divisor := NewSmallDivisor(int(d))
		for x := d; x < limit; x += d { // it is monotonic, so the steps decide
			if divisor.Divide(x) != x/d || divisor.Divide(x-1) != (x-1)/d {
				t.Fatalf("wrong around %d / %d", x, d)
			}
		}
		if divisor.Divide(limit-1) != (limit-1)/d {
			t.Fatalf("wrong for %d / %d", limit-1, d)
		}
	}
}
