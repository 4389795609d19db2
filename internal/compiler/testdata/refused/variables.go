package refused

import (
	"fmt"
	"sort"
)

var (
	readInBrokenCode = []int{1, 2}
	readByCall       = [2]int{1, 2}
	heldByLocal      = 5

	computed             = bottomless(3)
	unset                int
	assigned             = 1
	inInit               = [2]int{1, 2}
	throughCall          = [2]int{1, 2}
	throughResult        = [2]int{1, 2}
	throughSlice         = []int{1, 2}
	throughNested        = [][]int{{1}}
	throughLocal         = 1
	throughTwoLocals     = 1
	throughReturnedLocal = 1
	throughClosure       = 1
	throughMethod        = square{1}
	throughOther         = [2]int{1, 2}
	throughInterface     = []int{2, 1}
	throughCopy          = [2]int{1, 2}
	handedOn             = 1
	inBrokenCode         = [2]int{1, 2}
	slicedInBrokenCode   = [2]int{1, 2}
	alias                = throughOther[:]
	tooLarge             = [1 << 20]int{1}
)

func init() { inInit[1]++ }

func set(x *[2]int) { x[0] = 0 }

func second(x *[2]int) *int { return &x[1] }

func (s *square) grow() { s.side++ }

func holdsAddress() *int {
	pointers := [2]*int{&heldByLocal, second(&readByCall)}
	sum := *pointers[0] + *pointers[1]
	return &sum
}

func wrap(p *int) **int { return &p }

func spoil() {
	assigned = 2
	set(&throughCall)
	*second(&throughResult) = 0
	throughSlice[0] = 0
	for _, row := range throughNested {
		row[0]++
	}
	holder := struct{ p [1]*int }{[1]*int{&throughLocal}}
	(*holder.p[0])++
	p := &throughClosure
	func() { *p = 0 }()
	q := &throughTwoLocals
	qq := &q
	func() { **qq = 0 }()
	**wrap(&throughReturnedLocal) = 0
	throughMethod.grow()
	alias[0] = 0
	sort.Sort(sort.IntSlice(throughInterface))
	copy(throughCopy[:], readInBrokenCode)
	fmt.Scan(&handedOn)
}

func spoilInBrokenCode() {
	inBrokenCode[0] = NotYetGenerated(slicedInBrokenCode[:])
}

//purecuda:for i
func variables(i int, x []int) {
	x[i] += computed              // want computed has no constant initialiser
	x[i] += unset                 // want unset has no constant initialiser
	x[i] += assigned              // want assigned is written at
	x[i] += inInit[i]             // want inInit is written at
	x[i] += throughCall[i]        // want throughCall is written at
	x[i] += throughResult[i]      // want throughResult is written at
	x[i] += throughSlice[i]       // want throughSlice is written at
	x[i] += throughNested[0][i]   // want throughNested is written at
	x[i] += throughLocal          // want throughLocal is written at
	x[i] += throughTwoLocals      // want throughTwoLocals is written at
	x[i] += throughReturnedLocal  // want throughReturnedLocal is written at
	x[i] += throughClosure        // want throughClosure is written at
	x[i] += throughMethod.side    // want throughMethod is written at
	x[i] += throughOther[i]       // want throughOther may be written
	x[i] += throughInterface[i]   // want throughInterface may be written
	x[i] += throughCopy[i]        // want throughCopy is written at
	x[i] += handedOn              // want handedOn may be written
	x[i] += inBrokenCode[i]       // want inBrokenCode may be written
	x[i] += slicedInBrokenCode[i] // want slicedInBrokenCode may be written
	x[i] += tooLarge[i]           // want tooLarge has more than 4194304 bytes
}
