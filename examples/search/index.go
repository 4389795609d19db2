package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/cublas"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/nvtx"
	"github.com/purecuda/purecuda/views"
)

const (
	maxHits    = 10
	maxQueries = 16 // in one search, which holds a score for each with every embedding
)

// An index is embeddings on a device, one to a column, and the streams that search them.
type index struct {
	embeddings views.Matrix[half.Float16]
	memory     *devmem.Buffer[half.Float16]
	pool       *driver.StreamPool
}

type hit struct {
	ID    uint32  `json:"id"`
	Score float32 `json:"score"`
}

// openIndex loads a file. At most that many searches will have work on the device at once.
func openIndex(ctx context.Context, dev *driver.Device, path string, streams int) (*index, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	pool, err := dev.NewStreamPool(streams)
	x := &index{pool: pool}
	err = cmp.Or(err, pool.Run(ctx, func(s *driver.Stream) error { return x.load(s, file) }))
	// Loading a kernel holds up every stream of a GPU, so each size of search runs once before any request does.
	for n := 1; n <= maxQueries && dev.Kind() == driver.KindCUDA && err == nil; n++ {
		_, err = x.search(ctx, make([]half.Float16, n*dim))
	}
	if err != nil {
		x.close()
		return nil, fmt.Errorf("loading %s: %w", path, err)
	}
	return x, nil
}

func (x *index) load(s *driver.Stream, file *os.File) error {
	size, seekErr := file.Seek(0, io.SeekEnd)
	r := io.NewSectionReader(file, 0, size)
	n, err := readHeader(r)
	if err = cmp.Or(seekErr, err); err != nil {
		return err
	}
	// Errors stick to the stream of a Run, which returns the first.
	x.memory, _ = devmem.AllocUninit[half.Float16](s, dim*n)
	devmem.CopyFromReader(s, x.memory, r)
	x.embeddings, _ = views.NewMatrix(x.memory.Slice().ReadOnly(), dim, n)

	// Both extremes are NaN if any element is.
	ends, extremes := devmem.MakeUninit[half.Float16](s, 2), make([]half.Float16, 2)
	algo.Reduce(s, ends.Range(0, 1), x.memory.Slice(), algo.Min[half.Float16]())
	algo.Reduce(s, ends.Range(1, 2), x.memory.Slice(), algo.Max[half.Float16]())
	ends.CopyTo(s, extremes)
	if i := slices.IndexFunc(extremes, notFinite); i >= 0 {
		return fmt.Errorf("an embedding holds %v", extremes[i])
	}
	return nil
}

func notFinite(h half.Float16) bool {
	x := float64(h.Float32())
	return math.IsNaN(x) || math.IsInf(x, 0)
}

// search returns the best hits for each query, of which there are one after another in queries.
func (x *index) search(ctx context.Context, queries []half.Float16) ([][]hit, error) {
	n, k := len(queries)/dim, min(maxHits, x.embeddings.Cols())
	ids, scores := make([]uint32, k*n), make([]float32, k*n)
	err := x.pool.Run(ctx, func(s *driver.Stream) error {
		q := views.MakeMatrixFrom(s, queries, dim, n)
		all := views.MakeMatrixUninit[float32](s, x.embeddings.Cols(), n)
		best, rows := views.MakeMatrixUninit[float32](s, k, n), views.MakeMatrixUninit[uint32](s, k, n)
		nvtx.Do("search", func() {
			cublas.Gemm(s, all, x.embeddings, q, cublas.TransA())
			algo.TopK(s, best, rows, all)
		})
		best.CopyTo(s, scores)
		return rows.CopyTo(s, ids)
	})
	hits := make([]hit, k*n)
	for i := range hits {
		hits[i] = hit{ids[i], scores[i]}
	}
	return slices.Collect(slices.Chunk(hits, k)), err
}

// close takes an index that is only partly made too. The work under way still ends.
func (x *index) close() { _, _ = x.pool.Close(), x.memory.Free() }
