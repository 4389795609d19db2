package intmath_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/purecuda/purecuda/internal/base/intmath"
)

func TestRoundingUp(t *testing.T) {
	for _, c := range []struct{ a, b, quotient, multiple int }{
		{0, 1, 0, 0}, {0, 8, 0, 0}, {5, 1, 5, 5}, {1, 8, 1, 8}, {8, 8, 1, 8}, {9, 8, 2, 16}, {20, 7, 3, 21},
	} {
		assert.Equal(t, c.quotient, intmath.CeilDiv(c.a, c.b), "%d / %d", c.a, c.b)
		assert.Equal(t, c.multiple, intmath.RoundUp(c.a, c.b), "%d to a multiple of %d", c.a, c.b)
	}
}
