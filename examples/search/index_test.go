package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/purecuda/purecuda/cublas"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/half"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func needsCuBLAS(t testing.TB, dev *driver.Device) {
	if dev.Kind() == driver.KindCUDA {
		if _, _, _, err := cublas.Version(); errors.Is(err, cublas.ErrNotFound) {
			t.Skip("needs cuBLAS: ", err)
		}
	}
}

func eachDevice(t *testing.T, test func(t *testing.T, dev *driver.Device)) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		needsCuBLAS(t, dev)
		test(t, dev)
	})
}

// vectors returns n of them, with small whole numbers, so that scores are exact and some are equal.
func vectors(seed uint64, n int) [][]float32 {
	r, all := rand.New(rand.NewPCG(seed, 0)), make([][]float32, n)
	for i := range all {
		for range dim {
			all[i] = append(all[i], float32(r.IntN(5)-2))
		}
	}
	return all
}

func halves(vectors [][]float32) (all []half.Float16) {
	for _, x := range slices.Concat(vectors...) {
		all = append(all, half.ToFloat16(x))
	}
	return all
}

func npy(vectors [][]float32) []byte {
	file := header(len(vectors))
	for _, h := range halves(vectors) {
		file = binary.LittleEndian.AppendUint16(file, h.Bits())
	}
	return file
}

func save(t testing.TB, file []byte) string {
	path := filepath.Join(t.TempDir(), "embeddings.npy")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t testing.TB, dev *driver.Device, path string, streams int) *index {
	x := must(openIndex(t.Context(), dev, path, streams))
	t.Cleanup(x.close)
	return x
}

// bestByPlainLoop is what a search should give.
func bestByPlainLoop(embeddings, queries [][]float32) (best [][]hit) {
	for _, query := range queries {
		hits := make([]hit, len(embeddings))
		for id, embedding := range embeddings {
			hits[id].ID = uint32(id)
			for i, x := range embedding {
				hits[id].Score += x * query[i]
			}
		}
		slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Compare(b.Score, a.Score) })
		best = append(best, hits[:min(10, len(hits))])
	}
	return best
}

func TestSearchMatchesAPlainLoop(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *driver.Device) {
		sizes := map[driver.Kind][][2]int{
			driver.KindEmulated: {{1, 1}, {50, 3}},
			driver.KindCPU:      {{3, 2}, {2001, maxQueries}},
			driver.KindCUDA:     {{3, 2}, {20_001, 1}, {20_000, maxQueries}},
		}
		for _, size := range sizes[dev.Kind()] {
			embeddings, queries := vectors(1, size[0]), vectors(2, size[1])
			got := must(open(t, dev, save(t, npy(embeddings)), 1).search(t.Context(), halves(queries)))
			if want := bestByPlainLoop(embeddings, queries); !reflect.DeepEqual(got, want) {
				t.Errorf("with %d embeddings, got %v, want %v", size[0], got, want)
			}
		}
	})
}

// This is the header that NumPy writes for np.save(path, np.zeros((3, 384), np.float16)).
const numpyHeader = "\x93NUMPY\x01\x00v\x00{'descr': '<f2', 'fortran_order': False, 'shape': (3, 384), }                                                        \n"

func TestHeaderIsNumPys(t *testing.T) {
	if got := string(header(3)); got != numpyHeader {
		t.Errorf("got %q, want %q", got, numpyHeader)
	}
}

func TestOtherLibrariesFilesAreRead(t *testing.T) {
	embeddings := vectors(1, 3)
	for version, text := range map[string]string{
		"\x01\x00": "{'descr': '<f2', 'fortran_order': False, 'shape': (3, 384)}\n",
		"\x02\x00": "{'descr': '<f2', 'fortran_order': False, 'shape': (3, 384, ), }  \n",
		"\x03\x00": `{"shape":(3,384),"fortran_order":False,"descr":"<f2"}` + "\n",
	} {
		length := []byte{byte(len(text)), 0, 0, 0}
		if version[0] == 1 {
			length = length[:2]
		}
		file := slices.Concat([]byte(magic+version), length, []byte(text), npy(embeddings)[128:])
		got := must(open(t, driver.CPU(), save(t, file), 1).embeddings.Download(driver.CPU().Stream()))
		if !slices.Equal(got, halves(embeddings)) {
			t.Errorf("with the header %q, the embeddings differ", text)
		}
	}
}

func TestARandomEmbeddingFindsItself(t *testing.T) {
	path := filepath.Join(t.TempDir(), "random.npy")
	if err := writeRandom(path, 500); err != nil {
		t.Fatal(err)
	}
	x := open(t, driver.CPU(), path, 1)
	best := must(x.search(t.Context(), must(x.embeddings.Col(123).Download(driver.CPU().Stream()))))[0][0]
	if best.ID != 123 || best.Score < 0.8 || best.Score > 1 {
		t.Errorf("the best hit is %v, want 123 with a score just under 1", best)
	}
	if err := writeRandom(path, 1); !errors.Is(err, os.ErrExist) {
		t.Errorf("writing over the file gave %v", err)
	}
}

func TestABadFileGetsAClearError(t *testing.T) {
	good := npy(vectors(1, 3))
	edited := func(from, to string) []byte { return bytes.Replace(good, []byte(from), []byte(to), 1) }
	holding := func(x float64) []byte {
		all := vectors(1, 3)
		all[1][7] = float32(x)
		return npy(all)
	}
	eachDevice(t, func(t *testing.T, dev *driver.Device) {
		for path, want := range map[string]string{
			filepath.Join(t.TempDir(), "absent.npy"):       "open ",
			t.TempDir():                                    "it does not start as a .npy file",
			save(t, nil):                                   "it does not start as a .npy file",
			save(t, good[128:]):                            "it does not start as a .npy file",
			save(t, good[:30]):                             `its header is "{'descr': '<f2', 'fo", want`,
			save(t, good[:100]):                            "it is truncated: it has 100 bytes",
			save(t, good[:128+2*rowBytes]):                 "it is truncated: it has 1664 bytes, and with 3 embeddings needs 2432",
			save(t, append(good[:len(good):len(good)], 0)): "it has 1 bytes after its 3 embeddings",
			save(t, edited("<f2", "<f4")):                  "'<f4', 'fortran_order': False, 'shape': (3, 384), }\", want one or more rows of 384 float16",
			save(t, edited("384", "512")):                  "(3, 512)",
			save(t, edited("False", "True ")):              "'fortran_order': True",
			save(t, header(0)):                             "want one or more rows",
			save(t, header(1<<31-1)):                       "it is truncated",
			save(t, header(math.MaxInt)):                   "it has 9223372036854775807 embeddings, and the limit is 2147483647",
			save(t, holding(math.NaN())):                   "an embedding holds NaN",
			save(t, holding(math.Inf(-1))):                 "an embedding holds -Inf",
		} {
			if _, err := openIndex(t.Context(), dev, path, 1); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
				t.Errorf("got %v, want the path and %q", err, want)
			}
		}
	})
}

func TestAFileThatDoesNotFitTheDevice(t *testing.T) {
	dev := drivertest.NewGPU(t, drivertest.MemoryLimit(10*rowBytes))
	if _, err := openIndex(t.Context(), dev, save(t, npy(vectors(1, 11))), 1); !errors.Is(err, driver.ErrOutOfMemory) {
		t.Errorf("got %v, want ErrOutOfMemory", err)
	}
}

func FuzzReadHeader(f *testing.F) {
	f.Add([]byte(numpyHeader), int64(128+3*rowBytes))
	f.Add([]byte(numpyHeader[:90]), int64(90))
	f.Fuzz(func(t *testing.T, start []byte, size int64) {
		r := io.NewSectionReader(bytes.NewReader(start), 0, size)
		n, err := readHeader(r)
		if err == nil && (n < 1 || size != must(r.Seek(0, io.SeekCurrent))+int64(n)*rowBytes) {
			t.Errorf("accepted %d embeddings in %d bytes", n, size)
		}
	})
}
