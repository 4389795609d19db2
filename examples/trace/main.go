// Trace chains layout operations on a virtual machine's execution trace, then picks some rows and checks them.
// It only moves elements: examples/prover has the arithmetic and the hashing of a prover.
//
// The trace arrives row by row. It is laid out column by column, with a height that is a power of two,
// in bit-reversed order, and with extension-field columns split into base-field ones.
//
// Usage:
//
//	go run ./examples/trace [-rows N] [-queries N]
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"math/bits"
	"math/rand/v2"
	"os"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// maxRows is the largest power of two for which the field has a root of unity.
const maxRows = 1 << 27

func main() {
	log.SetFlags(0)
	rows := flag.Int("rows", 100_000, "the `number` of steps in the trace")
	queries := flag.Int("queries", 100, "the `number` of rows to open")
	if flag.Parse(); flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	dev, err := driver.Default()
	if err != nil {
		log.Fatal(err)
	}
	if err := run(os.Stdout, dev.Stream(), *rows, *queries); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer, s *driver.Stream, rows, queries int) error {
	if min(rows, queries) < 1 || max(rows, queries) > maxRows {
		return fmt.Errorf("-rows is %d and -queries is %d, want 1 to %d", rows, queries, maxRows)
	}
	t := execute(rows)
	height := 1 << bits.Len(uint(rows-1))
	committed, memory, err := views.AllocMatrix[base](s, height, registers+limbs)
	if err != nil {
		return err
	}
	defer memory.Free()
	if err := prepare(s, committed, t); err != nil {
		return err
	}
	fmt.Fprintf(w, "prepared %d steps as a %dx%d matrix on %v\n", rows, height, committed.Cols(), s.Device())

	indices := make([]uint32, queries) // a verifier's challenges
	for i := range indices {
		indices[i] = rand.Uint32N(uint32(height))
	}
	opened, err := open(s, committed, indices)
	if err != nil {
		return err
	}
	if err := t.check(height, indices, opened); err != nil {
		return err
	}
	fmt.Fprintf(w, "opened %d rows, and all match the trace\n", queries)
	return nil
}

// prepare lays the trace out in committed: first the registers, then the limbs of the running sum.
func prepare(s *driver.Stream, committed views.Matrix[base], t trace) error {
	rows := len(t.sums)
	unpadded := committed.Range(0, rows, 0, committed.Cols())
	sums, err := devmem.Upload(s, t.sums)
	if err != nil {
		return err
	}
	defer sums.Free() // which takes effect after the work that uses it

	if err := ops.UploadRows(s, unpadded.Range(0, rows, 0, registers), devmem.HostOf(t.steps)); err != nil {
		return err
	}
	if err := ops.Split(s, unpadded.Range(0, rows, registers, registers+limbs), views.NewVector(sums)); err != nil {
		return err
	}
	if err := ops.Pad(s, committed, unpadded); err != nil {
		return err
	}
	return ops.BitReverse(s, committed, committed)
}

// open returns those rows of m, one after another.
func open(s *driver.Stream, m views.Matrix[base], indices []uint32) ([]base, error) {
	opened, memory, err := views.AllocMatrix[base](s, m.Cols(), len(indices))
	if err != nil {
		return nil, err
	}
	defer memory.Free()
	if err := ops.SelectRowsTransposed(s, opened, m, devmem.HostOf(indices)); err != nil {
		return nil, err
	}
	return memory.Download(s)
}
