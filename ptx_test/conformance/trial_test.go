package conformance

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// A suite is a module and the launches to compare; it has one recording.
type suite struct {
	name   string
	ptx    string
	trials []trial
}

// A trial is one launch, and what counts as the same result.
type trial struct {
	name        string
	kernel      string
	source      string // the PTX that the result depends on
	grid, block [3]int
	sharedBytes int
	args        []any // memory, or values that go as they are

	result    kind
	operands  *signature // if each result is a function of one row of operands
	tolerance tolerance
	undefined rule
	want      []byte // the answer of plain Go, where there is one
}

// memory is an argument that is passed in a device buffer.
type memory struct {
	data   []byte
	zeros  int  // its size, if it has no data
	result bool // what it holds afterwards is part of the result
}

func in(values any) memory    { return memory{data: bytesOf(values)} }
func inOut(values any) memory { return memory{data: bytesOf(values), result: true} }
func out(size int) memory     { return memory{zeros: size, result: true} }
func scratch(size int) memory { return memory{zeros: size} }

func launch(kernel string, blocks, threads int, args ...any) trial {
	return trial{name: kernel, kernel: kernel, grid: [3]int{blocks, 1, 1}, block: [3]int{threads, 1, 1}, args: args, result: i32}
}

func (tr trial) shaped(grid, block [3]int) trial { tr.grid, tr.block = grid, block; return tr }
func (tr trial) sharing(size int) trial          { tr.sharedBytes = size; return tr }
func (tr trial) gives(values any) trial          { tr.want = bytesOf(values); return tr }
func (tr trial) within(k kind, t tolerance) trial {
	tr.result, tr.tolerance = k, t
	return tr
}

// digest covers all that the result depends on.
func (tr trial) digest() [8]byte {
	h := sha256.New()
	fmt.Fprintln(h, tr.source, tr.grid, tr.block, tr.sharedBytes)
	for _, arg := range tr.args {
		if m, ok := arg.(memory); ok {
			fmt.Fprintln(h, len(m.data), m.zeros, m.result)
			h.Write(m.data)
		} else {
			fmt.Fprintln(h, arg)
		}
	}
	return [8]byte(h.Sum(nil))
}

// compare lists the first results in got that disagree with the reference, which the named judge gave.
func (tr trial) compare(judge string, reference, got []byte) error {
	if len(reference) != len(got) {
		return fmt.Errorf("%s: got %d bytes, %s gave %d", tr.name, len(got), judge, len(reference))
	}
	const shown = 6
	var report strings.Builder
	size, wrong := tr.result.size(), 0
	for i := range (len(got) + size - 1) / size {
		want, have := element(reference, i, size), element(got, i, size)
		if want == have || tr.accepts(i, want, have) {
			continue
		}
		if wrong++; wrong <= shown {
			fmt.Fprintf(&report, "\n%s: %s gave %s, got %s", tr.describe(i), judge, tr.result.describe(want), tr.result.describe(have))
		}
	}
	if wrong == 0 {
		return nil
	}
	return fmt.Errorf("%s: %d of %d results differ%s", tr.name, wrong, len(got)/size, report.String())
}

// accepts says whether result i may differ as it does.
func (tr trial) accepts(i int, want, got uint64) bool {
	row := tr.row(i)
	if tr.undefined != nil && tr.undefined(row) {
		return true
	}
	if tr.tolerance == nil {
		return false
	}
	f, x, gotLanes := tr.result.format, 0.0, tr.result.lanes(got)
	for lane, w := range tr.result.lanes(want) {
		if row != nil {
			x = f.value(tr.result.lanes(row[0])[lane])
		}
		// NaNs and the signs of zeros are never a matter of accuracy.
		g := gotLanes[lane]
		if w != g && (math.IsNaN(f.value(w)) || math.IsNaN(f.value(g)) || f.distance(w, g) == 0 || !tr.tolerance(f, x, w, g)) {
			return false
		}
	}
	return true
}

func (tr trial) row(i int) []uint64 {
	if tr.operands == nil {
		return nil
	}
	return generate(len(tr.operands.columns), func(j int) uint64 { return tr.operands.columns[j][i] })
}

func (tr trial) describe(i int) string {
	text := fmt.Sprintf("[%d]", i)
	for j, v := range tr.row(i) {
		text += fmt.Sprintf(" %c=%s", "abce"[j], tr.operands.operands[j].describe(v))
	}
	return text
}

func element(data []byte, i, size int) uint64 {
	var word [8]byte
	copy(word[:size], data[i*size:])
	return binary.LittleEndian.Uint64(word[:])
}

func bytesOf(values any) []byte { return must(binary.Append(nil, binary.LittleEndian, values)) }

func generate[T any](n int, at func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = at(i)
	}
	return values
}

// seeded is a PCG, whose sequence is the same in every release of Go.
func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0x9e3779b97f4a7c15)) }

type integral interface {
	int8 | uint8 | uint16 | int32 | uint32 | int64 | uint64
}

func randomInts[T integral](seed uint64, n int) []T {
	r := seeded(seed)
	return generate(n, func(int) T { return T(r.Uint64()) })
}

// randomFloats lie in [-4, 4) and have the given number of significant bits:
// few enough, and sums of their products are exact in any order.
func randomFloats[T float32 | float64](seed uint64, n, bits int) []T {
	r := seeded(seed)
	return generate(n, func(int) T { return T(math.Ldexp(float64(int64(r.Uint64())>>(64-bits)), 3-bits)) })
}

func sorted[T integral | float32](values []T) []T { return slices.Sorted(slices.Values(values)) }

func sum[T integral | float32 | float64](n int, term func(i int) T) T {
	var total T
	for i := range n {
		total += term(i)
	}
	return total
}
