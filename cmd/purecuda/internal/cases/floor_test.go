package cases

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/optable"
)

func planOf(t require.TestingT, c optable.Case) optable.Plan {
	plan, err := c.Plan()
	require.NoError(t, err, "%+v", c)
	return plan
}

// printPeerFloors runs peers.py, with stubs for its GPU libraries, as far as it takes to print the floor of each case.
const printPeerFloors = `
import json, runpy, sys
from unittest.mock import MagicMock

for name in "cupy", "jax", "jax.numpy", "numpy", "torch":
    sys.modules[name] = MagicMock()
peers = runpy.run_path(sys.argv[1])
floors = {}
for name, (op, elem, rows, cols, a, b) in peers["read_cases"](sys.argv[2]):
    peers["expression"](op, a, b, None, None, None)  # fails for an operation that it lacks
    floors[name] = peers["floor_bytes"](op, elem, rows, cols, a, b)
json.dump(floors, sys.stdout)
`

func TestFloorIsThatOfThePeers(t *testing.T) {
	python, err := exec.LookPath("python3")
	if err != nil {
		t.Skip("needs python3")
	}
	peers := filepath.Join("..", "..", "..", "..", "bench", "peers.py")
	require.FileExists(t, peers) // and so go test does not cache the result past a change of it
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), python, "-c", printPeerFloors, peers, "layout.csv")
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s", &stderr)
	var floors map[string]int
	require.NoError(t, json.Unmarshal(out, &floors))

	table, err := Table()
	require.NoError(t, err)
	require.Len(t, floors, len(table))
	for _, c := range table {
		want := floors[c.Name]
		if c.Op == optable.Lift && c.A*c.Elem%64 != 0 {
			want += c.Cols * 64 // peers.py leaves out that one burst of each column is both read and written
		}
		assert.InDelta(t, want, planOf(t, c).Floor, 16, c.Name)
	}
}

func TestFloorOfTheCasesThatThePeersDoNotRun(t *testing.T) {
	more, err := embedded(moreCases)
	require.NoError(t, err)
	for _, c := range more {
		if c.Src.Gap+c.Dst.Gap > 0 {
			continue // package optable tests what gaps add
		}
		want := 2 * c.Elem * c.Rows * c.Cols
		switch c.Op {
		case optable.Select, optable.Gather:
			if want = c.Cols * c.Elem * (c.A + c.Rows); !c.IsDenseSelection() {
				want = c.Cols * c.A * (c.Elem + 64)
			}
		case optable.SelectCols:
			if want = 2 * c.A * c.Rows * c.Elem; c.Rows*c.Elem == 200 {
				want += c.A * 56 // such a column is in 4 bursts
			}
		case optable.Pad:
			want = c.Elem * c.Cols * (c.Rows + c.A)
		case optable.PadInPlace:
			want = c.Elem * (c.Rows*c.Cols - c.A*c.B)
		case optable.TransposePad:
			want = c.Elem * (c.Rows*c.Cols + c.A*cmp.Or(c.B, c.Rows))
		case optable.Fill:
			want /= 2
		case optable.Broadcast:
			want = c.Elem * (c.Rows*c.Cols + c.A*c.B)
		case optable.Permute:
			want = 2 * c.Elem
			for _, dim := range c.Dims {
				want *= dim
			}
		}
		assert.InDelta(t, want, planOf(t, c).Floor, 16, c.Name)
	}
}
