package oracle

import (
	"bufio"
	"encoding/gob"
	"fmt"
	"os"
	"path"
	"reflect"
	"runtime"
	"slices"
	"sort"
	"strings"
	"unsafe"
)

// maxTicks is how many iterations the loops of one call may make.
const maxTicks = 500

var ticks int

// tooLong is the panic of a call that is past maxTicks.
type tooLong struct{}

// Tick is called in each iteration of a kernel's loops. So a generator need not prove that they end.
func Tick() {
	if ticks++; ticks > maxTicks {
		panic(tooLong{})
	}
}

// Serve reads the cases of each kernel from standard input, and writes their outcomes to standard output.
// A case that runs too long has none.
func Serve(kernels []any) error {
	var cases [][]Case
	if err := gob.NewDecoder(bufio.NewReader(os.Stdin)).Decode(&cases); err != nil {
		return err
	}
	outcomes := make([][]Outcome, len(kernels))
	for i, kernel := range kernels {
		for _, c := range cases[i] {
			outcomes[i] = append(outcomes[i], Run(kernel, c)...)
		}
	}
	return gob.NewEncoder(os.Stdout).Encode(outcomes)
}

// Run returns the outcomes of the cases that c stands for.
func Run(kernel any, c Case) (outcomes []Outcome) {
	cases := []Case{c}
	if c.Fit != 0 {
		cases = fit(kernel, c)
	}
	for _, c := range cases {
		if o, ended := launch(kernel, c); ended {
			outcomes = append(outcomes, o)
		}
	}
	return outcomes
}

// fit looks for the length at which a slice becomes too short.
func fit(kernel any, c Case) []Case {
	arg := c.Fit - 1
	withLen := func(n int) Case {
		shorter := c
		shorter.Fit, shorter.Args = 0, slices.Clone(c.Args)
		shorter.Args[arg].Len = n
		return shorter
	}
	n := sort.Search(c.Args[arg].Len, func(n int) bool {
		o, ended := launch(kernel, withLen(n))
		return ended && len(o.Panics) == 0
	})
	if n == 0 || n == c.Args[arg].Len {
		return []Case{withLen(n)}
	}
	return []Case{withLen(n), withLen(n - 1)}
}

func launch(kernel any, c Case) (o Outcome, ended bool) {
	f, memory := reflect.ValueOf(kernel), c.Memory()
	args := make([]reflect.Value, len(c.Counts), f.Type().NumIn())
	for _, a := range c.Args {
		args = append(args, a.value(f.Type().In(len(args)), memory))
	}
	counts := [3]int{1, 1, 1}
	copy(counts[:], c.Counts)
	o.Case = c
	for n := range counts[0] * counts[1] * counts[2] {
		index := [3]int{n % counts[0], n / counts[0] % counts[1], n / counts[0] / counts[1]}
		for axis := range c.Counts {
			args[axis] = reflect.ValueOf(index[axis])
		}
		switch results, p := call(f, args); {
		case ticks > maxTicks:
			return o, false
		case p != nil:
			p.Index = index
			o.Panics = append(o.Panics, *p)
		case c.Reduce != "":
			o.Result = combine(c.Reduce, o.Result, results[0], n == 0)
		}
	}
	if len(o.Panics) == 0 {
		for i, b := range c.Buffers {
			b.Normalize(memory[i])
		}
		o.Memory = memory
	}
	return o, true
}

func (a Arg) value(t reflect.Type, memory [][]byte) reflect.Value {
	if a.Words != nil {
		return reflect.NewAt(t, unsafe.Pointer(&a.Words[0])).Elem()
	}
	data := Bytes(make([]uint64, a.End()/8+1))
	if !a.Shared {
		data = memory[a.Buffer][a.Offset:]
	}
	p := unsafe.Pointer(unsafe.SliceData(data))
	if t.Kind() == reflect.Pointer {
		return reflect.NewAt(t.Elem(), p)
	}
	return reflect.SliceAt(t.Elem(), p, a.Len)
}

func call(f reflect.Value, args []reflect.Value) (results []reflect.Value, p *Panic) {
	defer func() {
		if value := recover(); value != nil {
			var callers [16]uintptr
			frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])])
			frame, _ := frames.Next()
			for strings.HasPrefix(frame.Function, "runtime.") {
				frame, _ = frames.Next()
			}
			p = &Panic{File: path.Base(frame.File), Line: frame.Line, Message: fmt.Sprint(value)}
		}
	}()
	ticks = 0
	return f.Call(args), nil
}

// combine adds the integer next to a reduction.
func combine(op string, sofar uint64, next reflect.Value, first bool) uint64 {
	var bits, sign uint64
	if next.CanInt() {
		bits, sign = uint64(next.Int()), 1<<(next.Type().Bits()-1)
	} else {
		bits = next.Uint()
	}
	mask := uint64(1)<<next.Type().Bits() - 1
	switch bits &= mask; {
	case op == "+":
		return (sofar + bits) & mask
	case first || (bits^sign < sofar^sign) == (op == "min"):
		return bits
	}
	return sofar
}
