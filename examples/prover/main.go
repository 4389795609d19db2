// Prover makes a STARK prover's commitment to an execution trace, with kernels in Go and gnark-crypto's types.
//
// It uploads a row-major trace of 64 BabyBear columns, extends them twofold by NTT, hashes the rows with Poseidon2
// into a Merkle tree, and opens 100 of them. It is a module of its own, set up as yours would be.
//
//	cd examples/prover && go run . [-log-height N]
//
// Without a GPU it runs on the CPU, where -log-height 14 is a good size.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/consensys/gnark-crypto/field/babybear"

	"github.com/purecuda/purecuda/driver"
)

func main() {
	log.SetFlags(0)
	logHeight := flag.Int("log-height", 20, "the trace has 2^`N` rows")
	if flag.Parse(); flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	dev, err := driver.Default()
	if err == nil {
		err = run(context.Background(), os.Stdout, dev, *logHeight)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, dev *driver.Device, logHeight int) error {
	p, err := newProver(dev, logHeight)
	if err != nil {
		return err
	}
	defer p.Close()
	trace := execute(1 << logHeight)
	var result proof
	for _, when := range []string{"at first, which loads the kernels", "again"} {
		start := time.Now()
		if result, err = p.prove(ctx, trace); err != nil {
			return err
		}
		fmt.Fprintf(w, "2^%d x %d on %v: %v %s\n", logHeight, width, dev, time.Since(start).Round(10*time.Microsecond), when)
	}
	fmt.Fprintf(w, "root %x\n", marshal(result.root[:]))
	return verify(result, logHeight)
}

// execute returns the row-major trace of a machine whose step multiplies each register by its neighbour and adds one.
func execute(height int) []babybear.Element {
	trace, one := make([]babybear.Element, height*width), babybear.One()
	for r := range width {
		trace[r].SetUint64(uint64(r + 2))
	}
	for at := width; at < len(trace); at += width {
		before, now := trace[at-width:at], trace[at:at+width]
		for r := range now {
			now[r].Mul(&before[r], &before[(r+1)%width]).Add(&now[r], &one)
		}
	}
	return trace
}
