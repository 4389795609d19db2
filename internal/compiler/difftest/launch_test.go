package difftest

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/compiler"
	"github.com/purecuda/purecuda/internal/compiler/difftest/oracle"
	"github.com/purecuda/purecuda/internal/kernel/simt"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

// An emulator runs trials on an emulated GPU, and takes a new one after a fault.
type emulator struct {
	t      *testing.T
	stream *driver.Stream
}

func (e *emulator) run(tr *trial) error {
	if e.stream == nil {
		e.stream = drivertest.NewGPU(e.t, drivertest.AllowLeaks()).Stream()
	}
	err := tr.run(e.stream, driver.NewLazyModule(tr.PTX))
	if errors.Is(err, driver.ErrFault) {
		e.stream = nil
	}
	return err
}

// A mismatch is a case in which the PTX does not do what Go does.
type mismatch struct {
	error
	input oracle.Case
}

func (m mismatch) Unwrap() error { return m.error }

// run launches every case, first on the general entry and then on the one that the launcher chooses. It
// returns the first mismatch.
func (tr *trial) run(s *driver.Stream, module *driver.LazyModule) error {
	for _, want := range tr.Outcomes {
		general := tr.Spec
		general.SmallEntry = ""
		general.PerThread[0] *= max(want.Case.Turns, 1) // any grid must give the same result
		if err := tr.check(s, abi.NewKernel(module, general), &want); err != nil {
			return mismatch{err, want.Case}
		}
		if tr.Spec.SmallEntry == "" {
			continue
		}
		if err := tr.check(s, abi.NewKernel(module, tr.Spec), &want); err != nil {
			return mismatch{fmt.Errorf("%w (with the entry for small launches)", err), want.Case}
		}
	}
	return nil
}

func (tr *trial) check(s *driver.Stream, k *abi.Kernel, want *oracle.Outcome) error {
	c := &want.Case
	memory := c.Memory()
	if c.Reduce != "" {
		memory = append(memory, make([]byte, 8))
	}
	var buffers []*devmem.Buffer[byte]
	for _, data := range memory {
		b, err := devmem.Upload(s, data)
		if err != nil {
			return err
		}
		defer b.Free()
		buffers = append(buffers, b)
	}
	if err := tr.launch(s, k, c, buffers); err != nil {
		return err
	}
	reported := s.Sync()
	if err := checkPanic(reported, want); err != nil {
		return err
	}
	for i, b := range buffers {
		if err := b.CopyTo(s, memory[i]); err != nil {
			return err
		}
	}
	if reported != nil {
		return tr.checkContained(c, memory)
	}
	for i, b := range c.Buffers {
		b.Normalize(memory[i])
		if err := compare(fmt.Sprint("buffer ", i), memory[i], want.Memory[i]); err != nil {
			return err
		}
	}
	if c.Reduce != "" {
		return compare("the result", memory[len(c.Buffers)], oracle.Bytes([]uint64{want.Result}))
	}
	return nil
}

// launch does what a generated launcher does. The last buffer of a reduction takes its result.
func (tr *trial) launch(s *driver.Stream, k *abi.Kernel, c *oracle.Case, buffers []*devmem.Buffer[byte]) error {
	var l abi.Launch
	if c.Reduce != "" {
		abi.BeginReduce(&l, k, s, Must(devmem.Reinterpret[uint64](buffers[len(c.Buffers)])), c.Counts...)
	} else {
		l.Begin(k, s, c.Counts...)
	}
	cfg := One
	for i, p := range tr.Params {
		a := c.Args[i]
		if a.InBuffer() {
			abi.Pointer(&l, fmt.Sprint("argument ", i), buffers[a.Buffer].Range(a.Offset, a.End()), a.End()-a.Offset, driver.Access(p.Written))
		}
		switch p.Kind {
		case compiler.ParamValue:
			addValue(&l, oracle.Bytes(a.Words)[:p.Size])
		case compiler.ParamSlice:
			abi.Value(&l, a.Len)
		case compiler.ParamSharedSlice:
			cfg.SharedBytes = a.End()
		}
	}
	switch {
	case c.Reduce != "":
		return abi.RunReduce[uint64](&l, nil, nil)
	case len(c.Counts) > 0:
		return l.RunLoop(nil)
	}
	return l.RunThreads(cfg, nil)
}

func addValue(l *abi.Launch, value []byte) {
	switch len(value) {
	case 1:
		abi.Value(l, [1]byte(value))
	case 2:
		abi.Value(l, [2]byte(value))
	case 3:
		abi.Value(l, [3]byte(value))
	case 4:
		abi.Value(l, [4]byte(value))
	case 8:
		abi.Value(l, [8]byte(value))
	case 12:
		abi.Value(l, [12]byte(value))
	default:
		abi.Value(l, [16]byte(value))
	}
}

var folder = regexp.MustCompile(`^.* panicked at \S*/`)

// checkPanic checks that a launch has reported one of Go's panics, with its file, line, index and message, or else nothing.
func checkPanic(reported error, want *oracle.Outcome) error {
	describe := func(p oracle.Panic) string {
		who := "thread (0, 0, 0) of block (0, 0, 0)"
		if n := len(want.Case.Counts); n > 0 {
			who = "index " + simt.Tuple(p.Index[:n])
		}
		return fmt.Sprintf("%s:%d, %s: %s", p.File, p.Line, who, p.Message)
	}
	switch {
	case len(want.Panics) == 0 && errors.Is(reported, driver.ErrPanic):
		return fmt.Errorf("a panic that Go does not have: %w", reported)
	case len(want.Panics) == 0, reported != nil && !errors.Is(reported, driver.ErrPanic):
		return reported
	case reported == nil:
		return fmt.Errorf("no panic, but Go has one at %s", describe(want.Panics[0]))
	}
	got := folder.ReplaceAllString(reported.Error(), "")
	if !slices.ContainsFunc(want.Panics, func(p oracle.Panic) bool { return describe(p) == got }) {
		return fmt.Errorf("another panic: %s\nGo has %d, the first at %s", got, len(want.Panics), describe(want.Panics[0]))
	}
	return nil
}

// checkContained checks that a launch that panicked has changed only the arguments that it says it writes.
func (tr *trial) checkContained(c *oracle.Case, memory [][]byte) error {
	allowed := c.Memory()
	for i, a := range c.Args {
		if a.InBuffer() && tr.Params[i].Written {
			copy(allowed[a.Buffer][a.Offset:a.End()], memory[a.Buffer][a.Offset:])
		}
	}
	for i := range allowed {
		if err := compare(fmt.Sprintf("after a panic, buffer %d", i), memory[i], allowed[i]); err != nil {
			return err
		}
	}
	return nil
}

func compare(what string, got, want []byte) error {
	if bytes.Equal(got, want) {
		return nil
	}
	at := 0
	for got[at] == want[at] {
		at++
	}
	at &^= 7
	end := min(at+16, len(got))
	return fmt.Errorf("wrong bytes: %s has % x from byte %d on, but Go gives % x", what, got[at:end], at, want[at:end])
}
