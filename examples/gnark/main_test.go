package main

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
)

func Example() {
	main()
	// Output: 9 1208925819614629174706176
}

func upload[T any](t testing.TB, s *driver.Stream, host []T) *devmem.Buffer[T] {
	t.Helper()
	x, err := devmem.Upload(s, host)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = x.Free() })
	return x
}

// expect checks the error of a launch, and then its result.
func expect[T comparable](t *testing.T, s *driver.Stream, launched error, x *devmem.Buffer[T], want []T) {
	t.Helper()
	if launched != nil {
		t.Fatal(launched)
	}
	if got, err := x.Download(s); err != nil || !slices.Equal(got, want) {
		t.Errorf("the results differ from the host's; error %v", err)
	}
}

// elements returns 1, -1 and seeded random elements.
func elements(n int, seed byte) []fr.Element {
	x, random := make([]fr.Element, n), rand.NewChaCha8([32]byte{seed})
	for i := range x {
		var bytes [fr.Bytes]byte
		_, _ = random.Read(bytes[:]) // it cannot fail
		x[i].SetBytes(bytes[:])
	}
	x[0].SetOne()
	x[1].SetInt64(-1)
	return x
}

func integer(x fr.Element) *big.Int { return x.BigInt(new(big.Int)) }

func TestField(t *testing.T) {
	const n = 1500
	a, b := elements(n, 1), elements(n, 2)
	products, inverses, all := make([]fr.Element, n), make([]fr.Element, n), fr.One()
	for i := range n {
		products[i].SetBigInt(new(big.Int).Mul(integer(a[i]), integer(b[i])))
		inverses[i].SetBigInt(new(big.Int).ModInverse(integer(a[i]), fr.Modulus()))
		all.SetBigInt(new(big.Int).Mul(integer(all), integer(a[i])))
	}
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		x, y, result := upload(t, s, a), upload(t, s, b), upload(t, s, a[:1])
		expect(t, s, Multiply(s, n, y, x, y), y, products)
		expect(t, s, Product(s, result, n, x), result, []fr.Element{all})
		expect(t, s, Product(s, result, 0, x), result, []fr.Element{fr.One()})
		expect(t, s, algo.Reduce(s, result, x.Slice(), Mul), result, []fr.Element{all})
		expect(t, s, Invert(s, 100, x), x, slices.Concat(inverses[:100], a[100:]))
	})
}

func TestAddPoints(t *testing.T) {
	const n = 40
	p, q := make([]bn254.G2Jac, n), make([]bn254.G2Jac, n)
	for i, scalar := range elements(n, 3) {
		p[i].ScalarMultiplicationBase(integer(scalar))
		q[(i+7)%n] = p[i]
	}
	q[0], q[1], p[2] = p[0], bn254.G2Jac{}, bn254.G2Jac{} // a doubling, and infinity on each side
	q[3].Neg(&p[3])
	want := slices.Clone(p)
	for i := range want {
		want[i].AddAssign(&q[i])
	}
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		sums := upload(t, s, p)
		expect(t, s, AddPoints(s, n, sums, upload(t, s, q)), sums, want)
	})
}

func TestSumOfPoints(t *testing.T) {
	points, total := make([]bn254.G1Jac, 70), new(big.Int)
	for i, scalar := range elements(len(points), 4) {
		points[i].ScalarMultiplicationBase(integer(scalar))
		total.Add(total, integer(scalar))
	}
	want := new(bn254.G1Jac).ScalarMultiplicationBase(total)
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		x, sum := upload(t, s, points).Slice(), upload(t, s, points[:1])
		if err := algo.Reduce(s, sum, x, Plus); err != nil {
			t.Fatal(err)
		}
		if got, err := sum.Download(s); err != nil || !got[0].Equal(want) {
			t.Errorf("the sum differs from the host's; error %v", err)
		}
	})
}

// BenchmarkLoad times the driver's compiling of the largest kernel.
func BenchmarkLoad(b *testing.B) {
	dev := drivertest.RealGPU(b)
	if os.Getenv("CUDA_CACHE_DISABLE") != "1" {
		b.Fatal("set CUDA_CACHE_DISABLE=1, or this times the driver's cache")
	}
	for b.Loop() {
		module, err := dev.LoadModule([]byte(addPointsPTX))
		if err != nil {
			b.Fatal(err)
		}
		if _, err := module.Kernel("AddPoints"); err != nil {
			b.Fatal(err)
		}
		if err := module.Close(); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkProduct times algo.Reduce of field elements, over the loop with reduce= that does the same.
func BenchmarkProduct(b *testing.B) {
	const n = 1 << 24
	s := drivertest.RealGPU(b).Stream()
	x, result := upload(b, s, slices.Repeat(elements(n>>10, 1), 1<<10)), upload(b, s, elements(2, 1)[:1])
	seconds := func(call func() error) float64 {
		start := time.Now()
		if err := errors.Join(call(), s.Sync()); err != nil {
			b.Fatal(err)
		}
		return time.Since(start).Seconds()
	}
	reduce, loop := math.Inf(1), math.Inf(1)
	for b.Loop() {
		reduce = min(reduce, seconds(func() error { return algo.Reduce(s, result, x.Slice(), Mul) }))
		loop = min(loop, seconds(func() error { return Product(s, result, n, x) }))
	}
	b.ReportMetric(reduce*1e9, "ns/op")
	b.ReportMetric(reduce/loop, "algo/loop")
}
