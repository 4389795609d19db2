package interp

import (
	"fmt"
	"sync"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// Matrices move between memory and registers in chunks of up to 16 bytes. Chunk c
// belongs to lane c%32, which holds it in scratch registers from 4×(c/32) on. A
// rearrangement then takes each element from there to its place in the fragment.

const (
	maxChunkBytes = 16
	chunkWords    = maxChunkBytes / 4
	// maxMovedRegisters is the most that a fragment or its chunks take.
	maxMovedRegisters = 8
)

// bitPlace is where an element starts among some registers.
type bitPlace struct{ register, lane, shift uint8 }

// rearrangement copies elements between the registers of a warp. Its arguments are
// the results, and then the sources. Bits that nothing is copied to become zero.
type rearrangement struct {
	results, sources int
	ones             uint64 // the bits of an element
	copies           []struct{ to, from bitPlace }
}

func (r *rearrangement) add(to, from bitPlace) {
	r.results, r.sources = max(r.results, int(to.register)+1), max(r.sources, int(from.register)+1)
	r.copies = append(r.copies, struct{ to, from bitPlace }{to, from})
}

func (r *rearrangement) inverse() *rearrangement {
	back := &rearrangement{ones: r.ones}
	for _, c := range r.copies {
		back.add(c.from, c.to)
	}
	return back
}

func (r *rearrangement) apply(to, from registerFile) {
	var results [maxMovedRegisters]vec // apart, since a result may be a source too
	var sources [maxMovedRegisters]*vec
	for i := range r.sources {
		sources[i] = from(i)
	}
	for _, c := range r.copies {
		results[c.to.register][c.to.lane%warpSize] |= sources[c.from.register][c.from.lane%warpSize] >> (c.from.shift & 63) & r.ones << (c.to.shift & 63)
	}
	for i := range r.results {
		*to(i) = results[i]
	}
}

func (r *rearrangement) run(w *warp, in *instr, m mask) {
	w.needAllLanes(in, m)
	r.apply(w.argsFrom(in, 0), w.argsFrom(in, r.results))
}

func (d *decoder) rearrange(r *rearrangement, to syntax.Operand, toType *dtype, from syntax.Operand, fromType *dtype) action {
	d.writeAll(to, toType, r.results)
	d.readAll(from, fromType, r.sources)
	d.in.spread = r.spread
	return r.run
}

// matrixMove is a load or a store of a fragment. In memory, the matrix is rows of
// elements that lie one after another. Chunks go down the rows, and then along.
type matrixMove struct {
	fragment   *fragment
	registers  int  // more than the fragment's if they repeat it
	transposed bool // the fragment's lines run across the rows
	tiled      bool // every 8 lines are transposed on their own, as for ldmatrix
}

// shape returns the number of rows in memory, and the size of a row and of a chunk.
func (mv matrixMove) shape() (rows, rowBytes, chunkBytes int) {
	rows, length := mv.fragment.lines, mv.fragment.length
	if mv.transposed && !mv.tiled {
		rows, length = length, rows
	}
	rowBytes = length * mv.fragment.bits / 8
	return rows, rowBytes, min(rowBytes, maxChunkBytes)
}

// rearrangements holds the load's and the store's for each matrixMove.
var rearrangements sync.Map

func (mv matrixMove) rearrangements() (load, store *rearrangement) {
	if both, ok := rearrangements.Load(mv); ok {
		return both.([2]*rearrangement)[0], both.([2]*rearrangement)[1]
	}
	f, bits := mv.fragment, mv.fragment.registerBits()
	if mv.transposed || f.arrangement == sumTransposed {
		bits = f.bits
	}
	bits = min(bits, 32) // as much as stays together
	rows, _, chunkBytes := mv.shape()
	load = &rearrangement{ones: lowBits(uint8(bits))}
	for register := range mv.registers {
		for shift := 0; shift < f.registerBits(); shift += bits {
			for lane := range warpSize {
				row, column := f.position(lane, register%f.registers*f.perRegister()+shift/f.bits)
				if mv.transposed && mv.tiled {
					row, column = row&^7+column, row%8
				} else if mv.transposed {
					row, column = column, row
				}
				bit := column*f.bits + shift%f.bits
				chunk, within := bit/(8*chunkBytes)*rows+row, bit%(8*chunkBytes)
				load.add(bitPlace{uint8(register), uint8(lane), uint8(shift)},
					bitPlace{uint8(chunk/warpSize*chunkWords + within/32), uint8(chunk % warpSize), uint8(within % 32)})
			}
		}
	}
	store = load.inverse()
	rearrangements.Store(mv, [2]*rearrangement{load, store})
	return load, store
}

// decode emits the steps that follow the one which puts the address of each lane's first chunk in a scratch register.
func (mv matrixMove) decode(d *decoder, kind accessKind, in space, registers syntax.Operand) action {
	load, store := mv.rearrangements()
	rows, rowBytes, chunkBytes := mv.shape()
	words := d.scratch(b32, load.sources)
	if kind == writes {
		d.step(func() action {
			return d.rearrange(store, vectorOf(words), b32, registers, mv.fragment.registerType())
		})
	}
	modifiers := []string{fmt.Sprint("v", chunkBytes/4), "b32"}
	if in != genericSpace {
		modifiers = append(modifiers, [...]string{globalSpace: "global", sharedSpace: "shared", localSpace: "local", paramSpace: "param"}[in])
	}
	for first, chunks := 0, rows*rowBytes/chunkBytes; first < chunks; first += warpSize {
		lanes := mask(lowBits(uint8(min(chunks-first, warpSize))))
		chunk := vectorOf(words[first/warpSize*chunkWords:][:chunkBytes/4])
		at := syntax.Operand{Kind: syntax.Address, Elements: d.scratch(b64, 1)}
		if at.Elements[0].Value.Bits = uint64(first / rows * chunkBytes); kind == writes {
			d.plainStep(lanes, "st", modifiers, at, chunk)
		} else {
			d.plainStep(lanes, "ld", modifiers, chunk, at)
		}
	}
	if kind == writes {
		return d.waitForWarp()
	}
	return d.rearrange(load, registers, mv.fragment.registerType(), vectorOf(words), b32)
}

// matrixAddress binds the scratch register for a chunk's address, and the address that the instruction names.
func (d *decoder) matrixAddress(o syntax.Operand, spaceNames string) *access {
	d.write(d.scratch(b64, 1)[0], b64)
	a := d.address(o, access{space: spaces[d.option(spaceNames)], size: maxChunkBytes})
	if a.space == localSpace || a.space == paramSpace {
		d.malformed("%s cannot reach local memory or a parameter", mnemonic(d.in.text))
	}
	return a
}

func (a *access) addressOf(w *warp, in *instr, lane int) uint64 {
	return (w.arg(in, a.arg)[lane] + a.plus.offset) & a.wrap
}

// decodeMatrixTiles decodes ldmatrix and stmatrix, in which lane i gives the address of row i.
func decodeMatrixTiles(d *decoder) action {
	return d.wholeWarp(func() action {
		d.choice("m8n8")
		tiles := int(d.choice("x1 x2 x4")[1] - '0')
		mv := matrixMove{fragmentOf(factorIn8, d.dtype("b16").bits, 8*tiles, 8), tiles, d.flag("trans"), true}
		all, kind := d.operands(2, 2), reads
		registers, address := all[0], all[1]
		if d.is("stmatrix") {
			kind, registers, address = writes, address, registers
		}
		d.step(func() action {
			a := d.matrixAddress(address, "shared shared::cta")
			return func(w *warp, in *instr, m mask) {
				w.needAllLanes(in, m)
				for lane := range 8 * tiles {
					addr := a.addressOf(w, in, lane)
					if a.space != sharedSpace && spaceOf(addr) != sharedSpace {
						w.fail(IllegalAddress, in, lane, "%s needs an address in shared memory, not %#x", in.text.Op, addr)
					}
					w.arg(in, 0)[lane] = addr
				}
			}
		})
		return mv.decode(d, kind, sharedSpace, registers)
	})
}

var transposeTile = sync.OnceValue(func() *rearrangement {
	r := &rearrangement{ones: b32.ones >> 16}
	at := func(row, column int) bitPlace { return bitPlace{0, uint8(4*row + column/2), uint8(column % 2 * 16)} }
	for i := range 64 {
		r.add(at(i/8, i%8), at(i%8, i/8))
	}
	return r
})

func decodeMovmatrix(d *decoder) action {
	return d.wholeWarp(func() action {
		d.choice("m8n8")
		d.choice("trans")
		d.dtype("b16")
		all := d.operands(2, 2)
		return d.rearrange(transposeTile(), all[0], b32, all[1], b32)
	})
}
