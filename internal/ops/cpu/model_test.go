package cpu

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"os"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // these flags exist
	_ = flag.Set("rapid.checks", "300")
	os.Exit(m.Run())
}

// property checks f with elements of many sizes, and with blocks so small that small matrices take every path.
func property(t *testing.T, f func(t *rapid.T, elem int)) {
	defer func(b, w, s int) { blockBytes, workerBytes, nonTemporalBytes = b, w, s }(blockBytes, workerBytes, nonTemporalBytes)
	blocks := []int{blockBytes, 4 << 10, 256, 24}
	rapid.Check(t, func(t *rapid.T) {
		blockBytes = rapid.SampledFrom(blocks).Draw(t, "block")
		workerBytes, nonTemporalBytes = blockBytes, 2*blockBytes
		f(t, rapid.OneOf(rapid.SampledFrom([]int{1, 2, 4, 8, 16, 32}), rapid.IntRange(1, 70)).Draw(t, "elem"))
	})
}

// length draws a number of at least 1, which is short as often as it is long.
func length(t *rapid.T, name string, most int) int {
	return rapid.OneOf(rapid.IntRange(1, min(most, 9)), rapid.Map(rapid.IntRange(1, most), func(n int) int { return most + 1 - n })).Draw(t, name)
}

// shape draws a wide, a tall or a square shape of a bounded size.
func shape(t *rapid.T, elem int) (rows, cols int) {
	rows = length(t, "rows", 300)
	cols = length(t, "cols", max(3, min(2000, 40000/(rows*elem))))
	if rapid.Bool().Draw(t, "turned") {
		return cols, rows
	}
	return rows, cols
}

// noise returns n random bytes at any alignment, and the memory that they are the middle of.
func noise(t *rapid.T, n int) (data, memory []byte) {
	const margin = 40
	offset := margin + rapid.IntRange(0, 15).Draw(t, "offset")
	memory = make([]byte, offset+n+margin)
	_, _ = rand.NewChaCha8([32]byte{rapid.Byte().Draw(t, "seed"), byte(n)}).Read(memory) // never fails
	return memory[offset:][:n:n], memory
}

// A sample is a random matrix inside a larger memory.
type sample struct {
	Matrix
	memory []byte
}

func draw(t *rapid.T, elem, rows, cols int) sample {
	stride := rows + rapid.SampledFrom([]int{0, 0, 1, 5, 70}).Draw(t, "gap")
	data, memory := noise(t, max(0, (cols-1)*stride+rows)*elem)
	return sample{Matrix{data, elem, rows, cols, stride}, memory}
}

func (s sample) element(i, j int) []byte { return s.Data[(j*s.Stride+i)*s.Elem:][:s.Elem] }

// expect checks that run sets each element to want(i, j), where nil means zero, and changes no other byte.
func (s sample) expect(t *rapid.T, run func(), want func(i, j int) []byte) {
	expectBytes(t, s.memory, run, func() {
		values := make([]byte, s.size())
		for n := range s.Rows * s.Cols {
			copy(values[n*s.Elem:][:s.Elem], want(n%s.Rows, n/s.Rows))
		}
		for n := range s.Rows * s.Cols {
			copy(s.element(n%s.Rows, n/s.Rows), values[n*s.Elem:])
		}
	})
}

// expectBytes checks that run does to memory what model does.
func expectBytes(t *rapid.T, memory []byte, run, model func()) {
	before := bytes.Clone(memory)
	model()
	want := bytes.Clone(memory)
	copy(memory, before)
	run()
	for at := range want {
		if memory[at] != want[at] {
			t.Fatalf("byte %d of %d is %d, want %d; it was %d", at, len(want), memory[at], want[at], before[at])
		}
	}
}
