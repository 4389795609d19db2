package language

import (
	"errors"
	"iter"
	"slices"
	"unsafe"
)

//purecuda:kernel
func loopsAndSwitches(r *Results, a, b uint64) {
outer:
	for i := range a % 9 {
		for j := uint64(0); ; j++ {
			switch {
			case j > i:
				continue outer
			case i*j == b%11+6:
				break outer
			case j%2 == 0:
				r[0]++
				fallthrough
			default:
				r[1] += j
			}
		}
	}
	if a > 3 && b/a > 0 || b == 1 {
		r[2] = 1
	}
}

//purecuda:kernel
func jumpIntoLoop(r *Results, a, b uint64) {
	n := a % 10
	twice(func() { n++ })
	if b%2 == 0 {
		goto second
	}
first:
	r[0] += n
second:
	r[1] += n * n
	if n++; n < 12 {
		goto first
	}
}

func counter(start uint64) (next func() uint64, reset func()) {
	n := start
	return func() uint64 { n++; return n }, func() { n = start }
}

func compose[T any](f, g func(T) T) func(T) T { return func(x T) T { return f(g(x)) } }

func twice(f func()) {
	f()
	f()
}

//purecuda:kernel
func closures(r *Results, a, b uint64) {
	next, reset := counter(a)
	other, _ := counter(b)
	twice(func() { twice(func() { r[0] += next() }) })
	reset()
	r[1], r[2] = next(), other()
	r[3] = compose(compose(double, func(x uint64) uint64 { return x + b }), double)(a)
	pair := struct{ f, g func(uint64) uint64 }{double, func(x uint64) uint64 { return x - 1 }}
	r[4] = pair.f(pair.g(a))
	var maybe func(uint64) uint64
	if a%2 == 0 {
		maybe = double
	}
	r[5] = bit(maybe == nil)
	r[6] = maybe(b)
}

//purecuda:kernel
func methodValues(r *Results, a, b uint64) {
	s := shape{point: point{x: int32(a)}}
	sum, move := s.sum, s.move
	move(int32(b))
	r[0], r[1], r[2] = sum(), shape.sum(s), (*point).sum((*shape).move(&s, 2))
}

func newPoint(x uint64) *point { return &point{x: int32(x)} }

//purecuda:kernel
func variablesAreFresh(r *Results, a, b uint64) {
	p, q := newPoint(a), newPoint(b)
	p.move(1)
	r[0], r[1] = p.sum(), q.sum()
	for i := 0; i < int(a%5); i++ {
		var scratch [4]uint64
		scratch[(b+uint64(i))%4]++
		r[2] += scratch[b%4] + newPoint(uint64(i)).move(2).sum()
		twice(func() { r[3] += uint64(i) })
		func() { i += int(b % 2) }()
	}
	step := func(next, last *uint64) { *next += 2; r[4] += *last }
	var last *uint64
	for i := a % 4; i < 9; step(&i, last) {
		last = &i
	}
	for i := 0; ; i++ {
		if twice(func() { r[5] += uint64(i) }); i == 3 {
			break
		}
	}
}

func count(n uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
}

func mapped[T any](seq iter.Seq[T], f func(T) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for x := range seq {
			if !yield(f(x)) {
				return
			}
		}
	}
}

func firstPair(a, b uint64) (uint64, bool) {
	for i := range count(a) {
		for j := range count(b) {
			for k := range count(2) {
				if i*j+k == 7 {
					return i<<8 | j, true
				}
			}
		}
	}
	return 0, false
}

//purecuda:kernel
func rangeOverFunctions(r *Results, a, b uint64) {
rows:
	for i := range count(a % 7) {
		for j := range mapped(mapped(count(b%6), double), double) {
			if j > 4*i {
				continue rows
			} else if i == 5 {
				break rows
			}
			r[0] = r[0]*3 + i + j
		}
	}
	pair, found := firstPair(a%8, b%8)
	r[1], r[2] = pair, bit(found)
	for round := 0; round < 3; round++ {
		for i, v := range slices.Backward(r[:2]) {
			r[3+round] += v << i
		}
	}
}

//purecuda:kernel
func iteratorThatGoesOn(r *Results, a, _ uint64) {
	for i := range func(yield func(uint64) bool) { yield(0); yield(1) } {
		if r[0]++; i == a {
			break
		}
	}
}

type summer interface{ sum() uint64 }

type stack[T any] struct {
	items [4]T
	n     int
}

func (s *stack[T]) push(x T) { s.items[s.n], s.n = x, s.n+1 }

func total[T summer](s *stack[T]) (sum uint64) {
	for _, x := range s.items[:s.n] {
		sum += x.sum()
	}
	return sum
}

func kindOf[T any](x T) uint64 {
	switch x := any(x).(type) {
	case int8:
		return uint64(x)
	case summer:
		return x.sum()
	case map[int]int:
		return uint64(x[0])
	}
	if unsafe.Sizeof(x) == 3 {
		go twice(nil)
	}
	var none []*T // which is not looked at
	return uint64(unsafe.Sizeof(*none[1]) + unsafe.Alignof(none[2]))
}

//purecuda:kernel
func generics(r *Results, a, b uint64) {
	var s stack[point]
	r[0], r[1], r[2] = kindOf(int8(a)), kindOf(point{x: int32(b)}), kindOf(float32(1))
	for i := range a % 6 {
		s.push(point{x: int32(i), y: int32(b)})
	}
	r[3] = total(&s)
}

//purecuda:kernel
func interfaces(r *Results, a, b uint64) {
	pick := func(n uint64) any {
		switch n % 4 {
		case 0:
			return int32(n % 8)
		case 1:
			return point{x: int32(n)}
		case 2:
			return "text"
		}
		return nil
	}
	x, y := pick(a), pick(b)
	n, ok := x.(int32)
	r[0], r[1] = uint64(n)<<1|bit(ok), bit(x == y)|bit(x == nil)<<1|bit(y != "text")<<2
	if s, ok := y.(summer); ok {
		r[2] = s.sum()
	}
	if a > b {
		r[3] = x.(summer).sum()
	} else {
		r[3] = uint64(y.(int32))
	}
}

var errOdd = errors.New("100% odd")

func half(x uint64) (uint64, error) {
	if x%2 == 1 {
		return 0, errOdd
	}
	return x / 2, nil
}

//purecuda:kernel
func errorValues(r *Results, a, b uint64) {
	_, err := half(a)
	r[0] = bit(err == errOdd)
	if r[1], err = half(b); err != nil {
		panic(err)
	}
}

type code int

func (c code) Error() string { return [...]string{"even", "odd"}[c&1] }

func must(ok bool, why string) {
	if !ok {
		panic(why)
	}
}

//purecuda:kernel
func panics(r *Results, a, b uint64) {
	switch a % 8 {
	case 0:
		panic("a constant, at 100%")
	case 1:
		panic(int16(b))
	case 2:
		panic(b)
	case 3:
		panic(float32(b%100) / 8)
	case 4:
		panic(a > b)
	case 5:
		panic(code(b))
	case 6:
		must(b > 5, "too small to be of any use")
	}
	r[0] = 1
}

const debug = false

//purecuda:kernel
func deadCode(r *Results, a, _ uint64) {
	if debug {
		defer twice(nil)
	}
	r[0] = a
}

func factorial(n uint64) uint64 {
	if n == 0 {
		return 1
	}
	return n * factorial(n-1)
}

//purecuda:kernel lenient
func lenientUntilReached(r *Results, a, b uint64) {
	if a == 12345 {
		m := map[uint64][]int{b: append([]int{}, 1)}
		r[1] = uint64(len(m)) + factorial(b)
	}
	r[0] = a + factorial(0)
}
