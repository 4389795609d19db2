package interp

import (
	"slices"
	"strings"
)

// builtin runs, for one lane, a function that the driver provides.
type builtin func(w *warp, call *instr, lane int, args []uint64) uint64

var builtins = map[string]struct {
	run    builtin
	params []int // their sizes
}{
	"vprintf":      {vprintf, []int{8, 8}},
	"__assertfail": {assertFail, []int{8, 8, 4, 8, 8}},
}

func (d *decoder) bindBuiltin() error {
	f := d.fn
	b := builtins[f.text.Name]
	fits := slices.EqualFunc(f.params, b.params, func(v variable, size int) bool { return v.size == size })
	if b.run == nil || !fits || len(f.results) > 1 || len(f.results) == 1 && !isScalarSize(f.results[0].size) {
		return &UnsupportedError{Instruction: "the external function " + f.text.Name, Line: f.text.Line}
	}
	f.builtin, f.slots = b.run, int(d.registers)
	return d.err
}

func (w *warp) callBuiltin(f *frame, m mask) {
	args := make([]uint64, len(f.fn.params))
	for ; m != 0; m = m.rest() {
		lane := m.first()
		for i, v := range f.fn.params {
			args[i] = w.get(f.valueRef(v), lane, v.size)
		}
		result := f.fn.builtin(w, f.call, lane, args)
		for _, v := range f.fn.results {
			w.put(f.valueRef(v), lane, v.size, result)
		}
	}
}

func assertFail(w *warp, call *instr, lane int, args []uint64) uint64 {
	text := func(i int) string { return w.loadString(call, lane, args[i], maxStringBytes) }
	f := w.newFault(Assert, call, lane, "%s:%d: %s: %s", text(1), uint32(args[2]), text(3), text(0))
	if last := w.block.lastPrinted[w.thread(lane)]; last != "" { // often the values that failed
		f.Detail += "; the thread last printed: " + strings.TrimSpace(last)
	}
	panic(f)
}

const maxStringBytes = 1 << 20

// loadString reads a C string, or its first limit bytes.
func (w *warp) loadString(in *instr, lane int, addr uint64, limit int) string {
	if addr == 0 {
		return "(null)"
	}
	var text []byte
	for ; len(text) < limit; addr++ {
		c := byte(w.loadScalar(in, lane, addr, 1))
		if c == 0 {
			break
		}
		text = append(text, c)
	}
	return string(text)
}
