package kernelbench

import (
	"github.com/purecuda/purecuda/driver"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

// cases sets up each kernel's problem. Timed data is larger than any GPU's cache, unless arithmetic dominates.
var cases = []struct {
	name  string
	setUp func(p *problem)
}{
	{"Saxpy", func(p *problem) {
		n := p.size(40_000_003, 1103)
		p.loop(n)
		output(p, n, p.unit)
		value(p, float32(0.5))
		input(p, n, p.signed)
	}},
	{"LeakyRelu", unary},
	{"Gelu", unary},
	{"Gray", func(p *problem) {
		n := p.size(60_000_003, 1103)
		p.loop(n)
		output(p, n, p.byte)
		input(p, n, p.random.Uint32)
	}},
	{"Transpose", func(p *problem) {
		n := p.size(6000, 40)
		p.threads((n+31)/32, (n+31)/32, 32, 8)
		output(p, n*n, p.unit)
		input(p, n*n, p.unit)
		p.ints(n)
	}},
	{"Heat2D", image},
	{"Heat3D", func(p *problem) {
		n := p.size(352, 9)
		p.loop(n, n, n)
		output(p, n*n*n, p.unit)
		input(p, n*n*n, p.unit)
		p.ints(n)
	}},
	{"Blur", image},
	{"Dot", func(p *problem) {
		n := p.size(40_000_003, 5003)
		p.reduced = watched(p, 1, func() float32 { return 0 })
		p.cudaArgs = append(p.cudaArgs, p.reduced)
		p.loop(n)
		p.threads(p.residentBlocks(), 1, 256, 1)
		input(p, n, p.unit)
		input(p, n, p.unit)
	}},
	{"RowSums", func(p *problem) { byRows(p, func(rows, _ int) int { return rows }) }},
	{"Softmax", func(p *problem) { byRows(p, func(rows, cols int) int { return rows * cols }) }},
	{"Histogram", func(p *problem) {
		n := p.size(200_000_003, 5003)
		p.threads(p.residentBlocks(), 1, 256, 1)
		output(p, 256, p.random.Uint32)
		input(p, n, p.byte)
		p.ints(n)
	}},
	{"MatmulNaive", func(p *problem) {
		n := p.size(1504, 19)
		p.loop(n, n)
		matrices(p, n)
	}},
	{"MatmulTiled", func(p *problem) {
		n := p.size(2048, 64)
		p.threads(n/32, n/32, 32, 32)
		matrices(p, n)
	}},
	{"MatmulRegisters", func(p *problem) {
		n := p.size(4096, 128)
		p.threads(n/128, n/128, 256, 1)
		matrices(p, n)
	}},
	{"SpmvThread", func(p *problem) {
		rows := p.size(2_000_000, 300)
		p.loop(rows)
		sparse(p, rows, 24)
	}},
	{"SpmvWarp", func(p *problem) {
		rows := p.size(200_000, 11)
		p.threads((rows+7)/8, 1, 256, 1)
		sparse(p, rows, 400)
		p.ints(rows)
	}},
	{"Nbody", func(p *problem) {
		n, body := p.size(100_000, 70), func() [4]float32 { return [4]float32{p.unit(), p.unit(), p.unit(), p.unit()} }
		p.loop(n)
		output(p, n, body)
		input(p, n, body)
		p.ints(n)
	}},
	{"NttStage", func(p *problem) {
		n, half := p.size(1<<26, 1024), p.size(4096, 16)
		p.loop(n / 2)
		output(p, n, p.babyBear)
		input(p, half, p.babyBear)
		p.ints(half)
	}},
	{"NttShared", func(p *problem) {
		blocks := p.size(20_000, 2)
		p.threads(blocks, 1, 512, 1)
		output(p, blocks*1024, p.babyBear)
		input(p, 1024, p.babyBear)
	}},
	{"Poseidon2", func(p *problem) {
		n := p.size(1_000_000, 33)
		p.loop(n)
		output(p, n, p.state)
		input(p, 157, p.babyBear)
	}},
	{"FieldMul", func(p *problem) {
		n := p.size(5_000_000, 70)
		p.loop(n)
		output(p, n, p.element)
		input(p, n, p.element)
		input(p, n, p.element)
	}},
	{"FieldPower", func(p *problem) {
		n := p.size(1_000_000, 33)
		p.loop(n)
		output(p, n, p.element)
		input(p, n, p.element)
		value(p, uint32(0xb5e3))
	}},
	{"Sha256", func(p *problem) {
		n := p.size(4_000_000, 33)
		p.loop(n)
		output(p, n, func() (digest [8]uint32) { return digest })
		input(p, n, p.state)
	}},
	{"Fnv", func(p *problem) {
		n, size := p.size(6_000_000, 70), 27
		p.loop(n)
		output(p, n, p.random.Uint64)
		input(p, n*size, p.byte)
		p.ints(size)
	}},
	{"Mandelbrot", func(p *problem) {
		n := p.size(3000, 35)
		p.loop(n, n)
		output(p, n*n, p.random.Int32)
		p.ints(n)
		value(p, 2.5/float32(n))
		p.ints(p.size(500, 30))
	}},
	{"Collatz", func(p *problem) {
		n := p.size(3_000_000, 70)
		p.loop(n)
		output(p, n, p.random.Int32)
	}},
	{"Search", func(p *problem) {
		n, table, last := p.size(5_000_000, 300), p.size(1_000_000, 100), int32(0)
		p.loop(n)
		output(p, n, p.random.Int32)
		input(p, n, func() int32 { return p.random.Int32N(int32(5 * table)) })
		input(p, table, func() int32 { last += p.random.Int32N(10); return last })
		p.ints(table)
	}},
}

func unary(p *problem) {
	n := p.size(40_000_003, 1103)
	p.loop(n)
	output(p, n, p.unit)
	input(p, n, p.signed)
}

func image(p *problem) {
	w, h := p.size(8000, 37), p.size(5000, 11)
	p.loop(w, h)
	output(p, w*h, p.unit)
	input(p, w*h, p.unit)
	p.ints(w, h)
}

func byRows(p *problem, results func(rows, cols int) int) {
	rows, cols := p.size(10_000, 2), p.size(5000, 1300)
	p.threads(rows, 1, 256, 1)
	output(p, results(rows, cols), p.unit)
	input(p, rows*cols, p.unit)
	p.ints(cols)
}

func matrices(p *problem, n int) {
	output(p, n*n, p.unit)
	input(p, n*n, p.unit)
	input(p, n*n, p.unit)
	p.ints(n)
}

// sparse adds a square matrix whose rows have up to longest elements each, in random columns.
func sparse(p *problem, rows int, longest int32) {
	starts := make([]int32, rows+1)
	for i := range rows {
		starts[i+1] = starts[i] + p.random.Int32N(longest+1)
	}
	onDevice := Alloc[int32](p.tb, p.s, len(starts))
	Must(0, onDevice.CopyFrom(p.s, starts))
	output(p, rows, p.unit)
	slice(p, onDevice, driver.Read)
	input(p, int(starts[rows]), func() int32 { return p.random.Int32N(int32(rows)) })
	input(p, int(starts[rows]), p.unit)
	input(p, rows, p.unit)
}

func (p *problem) unit() float32    { return p.random.Float32() }
func (p *problem) signed() float32  { return 4*p.random.Float32() - 2 }
func (p *problem) byte() uint8      { return uint8(p.random.Uint32()) }
func (p *problem) babyBear() uint32 { return p.random.Uint32N(1<<31 - 1<<27 + 1) }

func (p *problem) state() (s [16]uint32) {
	for i := range s {
		s[i] = p.babyBear()
	}
	return s
}

// element returns a number below bn254's modulus.
func (p *problem) element() [4]uint64 {
	return [4]uint64{p.random.Uint64(), p.random.Uint64(), p.random.Uint64(), p.random.Uint64() >> 3}
}
