// Package refused has code that cannot be compiled. A comment that starts with "want" has a part of the message for its line.
package refused

import (
	"fmt"
	"math/big"
	"strconv"
	"sync"

	"github.com/purecuda/purecuda/gpu"
)

//purecuda:for i
func needsRuntime(i int, x []int) {
	m := map[int]int{}  // want maps need
	x[0] = m[i]         // want maps need
	c := make(chan int) // want channels need
	c <- 1              // want channels need
	x[1] = <-c          // want channels need
	go leaf(x)          // want cannot start a goroutine
	defer leaf(x)       // want defer needs
	_ = recover()       // want recover needs
	x = append(x, 1)    // want append needs the heap
	x = make([]int, i)  // want not constant needs the heap
	for k := range m {  // want maps need
		x[k]++
	}
	s := "ab"[:i]
	x[2] = len(s + s)        // want joining strings
	x[3] = int([]byte(s)[0]) // want converting string to []byte
	fmt.Println(i)           // want fmt.Println needs the Go runtime
	new(sync.Mutex).Lock()   // want sync.Mutex.Lock needs the Go runtime
	_ = big.NewInt(1)        // want big.NewInt needs the Go runtime
	var huge [1 << 20]int    // want larger than the 262144 bytes
	x[4] = huge[i]
	type pair struct{ a any }
	if (pair{i}) == (pair{1}) { // want hold interfaces cannot be compared
		leaf(nil)
	}
}

func leaf([]int) {}

//purecuda:for i
func deep(i int, x []int) { x[i] = middle(i) }

func middle(i int) int { return bottom(i) }

func bottom(i int) int {
	return len(append([]int{}, i)) // want append needs the heap
}

//purecuda:for i
func library(i int, x []int) { x[i] = len(strconv.Quote("ab"[:i])) }

func even(n int) bool { return n == 0 || odd(n-1) }

func odd(n int) bool {
	return n != 0 && even(n-1) // want refused.even is recursive
}

func apply(f func(int) int, n int) int {
	if n > 9 {
		return apply(f, n-1) // want refused.apply is recursive
	}
	return f(n)
}

type square struct{ side int }

type circle struct{ radius int }

func (s square) area() int { return s.side * s.side }

func (c circle) area() int { return 3 * c.radius * c.radius }

//purecuda:for i
func calls(i int, x []int) {
	var fib func(int) int
	fib = func(n int) int {
		if n < 2 {
			return n
		}
		return fib(n-1) + fib(n-2) // want is recursive
	}
	f := bottomless
	var s interface{ area() int } = square{i}
	if even(i) {
		f, s = fib, circle{i}
	}
	x[0] = f(i)     // want this call is dynamic
	x[1] = s.area() // want may reach refused.square.area or refused.circle.area
	x[2] = apply(bottomless, fib(i))
}

func bottomless(n int) int { return n }

type node struct {
	value int
	next  *node
}

func fresh() *int {
	return new(int) // want this int needs the heap
}

//purecuda:for i
func heap(i int, x []int) {
	var list *node
	for j := range i {
		list = &node{j, list} // want this refused.node needs the heap
	}
	var kept [4]*int
	for j := 0; j < 4; j++ { // want the variable j needs the heap
		kept[j] = &j
	}
	var last, previous *int
	for range i {
		previous, last = last, fresh()
	}
	var first func() int
	for _, v := range x { // want the variable v needs the heap
		if first == nil {
			first = func() int { return v } // want this function literal needs the heap
		}
	}
	var before *int
	for k, p := 0, before; k < i; k++ { // want the variable k needs the heap
		if p != nil {
			x[k] = *p
		}
		p = &k
	}
	x[0] = list.value + *kept[1] + *previous + first()
}

//purecuda:for i
func heapByGoto(i int, x []int) {
	var old, now *int
	if i > 0 {
		goto second
	}
first:
	i--
second:
	old, now = now, new(int) // want this int needs the heap
	if *now = i; i > 0 {
		goto first
	}
	x[0] = *old
}

//purecuda:kernel
func sendsPointer(t gpu.Thread, x []int) {
	x[0] = *gpu.Shuffle(t, &x[1], 0)
}

//purecuda:for i lenient
func reachesAnError(i int, x []int) {
	x[i] = mistyped() + withBadField()
}

func mistyped() int {
	return "1" // want cannot use "1"
}

type unfinished struct{ field Missing }

func withBadField() int {
	var u unfinished // want the declaration of unfinished has an error: undefined: Missing
	return u.field
}

// No kernel reaches this, so it may name what is yet to be generated.
func host() error { return Fine(nil, len(readInBrokenCode), readInBrokenCode[0]) }

//purecuda:for i
func fine(i int, x []int) { x[i] = readInBrokenCode[i] + readByCall[i] + *holdsAddress() }
