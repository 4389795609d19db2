package inplace

import (
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the flag exists
	os.Exit(m.Run())
}

// A machine carries out plans a byte at a time. Each byte holds the number of the byte that it first was.
type machine struct {
	t               *rapid.T
	elem            int
	matrix, scratch []int
}

func (m *machine) byteAt(r Rect, row, col, k int) *int {
	memory := m.matrix
	if r.Scratch {
		memory = m.scratch
	}
	return &memory[(r.Offset+col*r.Stride+row)*m.elem+k]
}

func (m *machine) take(step Step) {
	read, written := map[*int]bool{}, map[*int]bool{}
	for _, move := range step.Moves {
		require.Equal(m.t, move.Src.Rows*move.Src.Cols, move.Dst.Rows*move.Dst.Cols)
		for n := range move.Src.Rows * move.Src.Cols * m.elem {
			k, i, j := n%m.elem, n/m.elem%move.Src.Rows, n/m.elem/move.Src.Rows
			from := m.byteAt(move.Src, i, j, k)
			if step.Transposes {
				i, j = j, i
			}
			to := m.byteAt(move.Dst, i, j, k)
			if read[from] = true; written[from] || written[to] || read[to] {
				m.t.Fatalf("the moves of a step conflict: %+v", step)
			}
			*to, written[to] = *from, true
		}
	}
}

func TestPlanTransposes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.IntRange(1, 130).Draw(t, "rows")
		cols := max(1, 12000/rows-rapid.IntRange(0, 100).Draw(t, "fewer cols"))
		if rapid.Bool().Draw(t, "tall") {
			rows, cols = cols, rows
		}
		elem := rapid.IntRange(1, 2).Draw(t, "elem")
		limit := max(1, rows*cols*elem/rapid.SampledFrom([]int{20, 7, 3, 1, 200, 30000}).Draw(t, "share"))
		plan := New(rows, cols, elem, limit)
		require.LessOrEqual(t, plan.Scratch, limit)

		m := machine{t, plan.Elem, make([]int, rows*cols*elem), make([]int, plan.Scratch)}
		want := make([]int, len(m.matrix))
		for n := range m.matrix {
			k, i, j := n%elem, n/elem%rows, n/elem/rows
			m.matrix[n], want[(i*cols+j)*elem+k] = n+1, n+1
		}
		for _, step := range plan.Steps {
			m.take(step)
		}
		require.Equal(t, want, m.matrix)
	})
}

// Speed follows from the bytes moved and the number of steps, whatever the sizes' factors are.
func TestLargePlansAreShort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			elem := rapid.IntRange(1, 64).Draw(t, "elem")
			count := 1 << rapid.IntRange(26, 38).Draw(t, "log bytes") / elem
			rows := 2 + rapid.IntRange(0, 1<<rapid.IntRange(1, 19).Draw(t, "log rows")).Draw(t, "rows")
			cols := count/rows + rapid.IntRange(2, count/rows+2).Draw(t, "cols")
			bytes := rows * cols * elem
			plan := New(rows, cols, elem, ScratchLimit(bytes))

			moved := 0
			for _, step := range plan.Steps {
				for _, move := range step.Moves {
					moved += move.Src.Rows * move.Src.Cols * plan.Elem
				}
			}
			require.LessOrEqual(t, plan.Scratch, max(bytes/20, 64<<20))
			require.LessOrEqual(t, moved, 3*bytes)
			require.LessOrEqual(t, len(plan.Steps), 110)
		}
	})
}
