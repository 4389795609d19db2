package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/consensys/gnark-crypto/field/babybear"
	"github.com/consensys/gnark-crypto/field/babybear/fft"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

//go:generate go tool goptx

const (
	width   = 64  // elements in a row
	queries = 100 // rows that are opened

	leastLogHeight = passStages
	mostLogHeight  = 26 // the field has a root of unity of order 2^27, which the extension needs
)

// A prover commits to traces of one height. Any number of goroutines may use it at once.
type prover struct {
	dev       *driver.Device
	logHeight int
	tables    *devmem.Buffer[babybear.Element]
	poseidon2 *devmem.Var[constants]

	inverseTwiddles, scales, twiddles devmem.Slice[babybear.Element] // parts of tables
}

func newProver(dev *driver.Device, logHeight int) (*prover, error) {
	if logHeight < leastLogHeight || logHeight > mostLogHeight {
		return nil, fmt.Errorf("the height is 2^%d, want 2^%d to 2^%d", logHeight, leastLogHeight, mostLogHeight)
	}
	n := 1 << logHeight
	small, large := fft.NewDomain(uint64(n), fft.WithoutPrecompute()), fft.NewDomain(uint64(2*n), fft.WithoutPrecompute())
	host := slices.Concat(twiddleTable(small.GeneratorInv, n), scaleTable(small), twiddleTable(large.Generator, 2*n))
	tables, err := devmem.Upload(dev.Stream(), host)
	if err != nil {
		return nil, err
	}
	poseidon2, err := devmem.NewVar(dev.Stream(), poseidon2Constants())
	if err != nil {
		return nil, errors.Join(err, tables.Free())
	}
	return &prover{dev, logHeight, tables, poseidon2, tables.Range(0, n), tables.Range(n, 2*n), tables.Range(2*n, 4*n)}, nil
}

func (p *prover) Close() error { return errors.Join(p.tables.Free(), p.poseidon2.Free()) }

// A proof is a commitment to the extension of a trace, and some rows of that extension.
type proof struct {
	root  digest
	rows  []babybear.Element // width for each query
	paths []digest           // for each query, the siblings from its leaf up
}

// prove commits to a row-major trace, and opens the rows that the commitment selects.
// In a Run the first error sticks and memory frees itself, so the steps check nothing.
func (p *prover) prove(ctx context.Context, trace []babybear.Element) (out proof, err error) {
	err = p.dev.Run(ctx, func(s *driver.Stream) error {
		extended := p.extend(s, views.MakeMatrixFrom(s, trace, width, 1<<p.logHeight))
		tree := p.merkleTree(s, extended)
		if out.root, err = tree.At(s, 1); err != nil {
			return err
		}
		out.rows, out.paths = open(s, extended, tree, challenge(out.root, extended.Cols()))
		return nil
	})
	return out, err
}

// extend takes the values of polynomials on a domain, which it overwrites, and returns those on a coset of twice the size.
func (p *prover) extend(s *driver.Stream, trace views.Matrix[babybear.Element]) views.Matrix[babybear.Element] {
	n := 1 << p.logHeight
	for to := p.logHeight; to > 0; to -= passStages {
		low := max(to-passStages, 0)
		DifPass(s, width, n/passRows, trace, p.inverseTwiddles, pass{int32(low), int32(low), int32(to)})
	}
	extended := views.MakeMatrixUninit[babybear.Element](s, width, 2*n)
	Spread(s, width, n, extended, trace, p.scales)
	for from, stages := 1, p.logHeight+1; from < stages; from += passStages {
		low := min(from, stages-passStages)
		DitPass(s, width, 2*n/passRows, extended, p.twiddles, pass{int32(low), int32(from), int32(stages)})
	}
	return extended
}

// merkleTree hashes the rows into a tree. Node 1 is the root, and the children of node i are 2i and 2i+1.
func (p *prover) merkleTree(s *driver.Stream, extended views.Matrix[babybear.Element]) devmem.Slice[digest] {
	leaves := extended.Cols()
	tree := devmem.MakeUninit[digest](s, 2*leaves)
	HashRows(s, leaves, tree.Range(leaves, 2*leaves), extended, p.poseidon2)
	for n := leaves / 2; n > 0; n /= 2 {
		HashPairs(s, n, tree.Range(n, 2*n), tree.Range(2*n, 4*n), p.poseidon2)
	}
	return tree
}

// challenge derives the rows to open from the commitment, in place of a verifier.
func challenge(root digest, leaves int) []uint32 {
	random, picked := rand.New(rand.NewChaCha8(sha256.Sum256(marshal(root[:])))), make([]uint32, queries)
	for i := range picked {
		picked[i] = random.Uint32N(uint32(leaves))
	}
	return picked
}

// open downloads the picked rows and their Merkle paths.
func open(s *driver.Stream, extended views.Matrix[babybear.Element], tree devmem.Slice[digest], picked []uint32) ([]babybear.Element, []digest) {
	leaves := uint32(extended.Cols())
	siblings := make([]uint32, 0, len(picked)*bits.TrailingZeros32(leaves))
	for _, row := range picked {
		for node := leaves + row; node > 1; node /= 2 {
			siblings = append(siblings, node^1)
		}
	}
	rows, paths := views.MakeMatrixUninit[babybear.Element](s, width, len(picked)), devmem.MakeUninit[digest](s, len(siblings))
	ops.SelectCols(s, rows, extended, devmem.HostOf(picked))
	ops.SelectRows(s, paths, tree, devmem.HostOf(siblings))
	hostRows, _ := rows.Download(s)
	hostPaths, _ := paths.Download(s)
	return hostRows, hostPaths
}
