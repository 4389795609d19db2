package language

import (
	"bytes"
	"encoding/binary"
	"image/color"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"
	"unsafe"
)

type point struct {
	tag  uint8
	x, y int32
	_    uint16
	seen bool
}

type shape struct {
	point
	corners [3]point
	weight  float64
}

func (p point) sum() uint64 { return uint64(p.x+p.y) + uint64(p.tag) }

func (p *point) move(by int32) *point {
	p.x, p.y = p.y+by, p.x
	return p
}

//purecuda:kernel
func structs(r *Results, a, b uint64) {
	s := shape{point: point{tag: uint8(a), x: int32(a), y: int32(b)}}
	t := s
	s.corners[a%3] = *s.move(3).move(int32(b))
	s.corners[b%3].seen = true
	t.corners = s.corners
	r[0], r[1], r[2] = s.sum(), t.sum(), t.corners[b%3].sum()
	r[3] = bit(s == t) | bit(s.corners == t.corners)<<1 | bit(s.corners[0] != point{})<<2
	s.point = point{x: s.y, y: s.x}
	r[4], r[5] = uint64(s.x), uint64(unsafe.Sizeof(s))
}

func squares(n uint64) (x [5]uint64) {
	for i := range x {
		x[i] = n * uint64(i*i)
	}
	return x
}

//purecuda:kernel
func arrays(r *Results, a, b uint64) {
	x := squares(a)
	for i, v := range x { // over a copy
		x[4-i] += v
	}
	var grid [3][4]uint16
	grid[a%3][b%4] = uint16(a)
	grid[0], grid[1] = grid[1], grid[0]
	copy(r[:], x[:])
	r[5], r[6], r[7] = uint64(grid[b%3][a%4]), squares(b)[a%5], squares(b)[2]
	r[8] = x[b]
}

type table struct {
	count int
	rows  [40][3]uint32
}

func filled(seed uint64) (t table) {
	for i := range t.rows {
		t.rows[i][seed%3] = uint32(seed) + uint32(i)
	}
	t.count = int(seed % 7)
	return t
}

func spoil(t table) uint64 {
	t.rows[1][1]++
	return uint64(t.rows[1][1])
}

func both(t table) (table, uint64, table) { return filled(uint64(t.count)), spoil(t), t }

//purecuda:kernel
func largeValues(r *Results, a, b uint64) {
	x, y := filled(a), filled(b)
	for range a % 4 {
		x, y = y, x
	}
	r[0], r[1], r[2] = spoil(x), spoil(x), bit(x == y)|bit(x == filled(a))<<1
	u, n, v := both(y)
	r[3], r[4], r[5] = uint64(u.rows[b%40][a%3]), n, uint64(v.rows[a%40][b%3])
	p := &u
	old := *p
	*p = table{}
	r[6], r[7], r[8] = uint64(old.rows[5][0]), uint64(u.count), uint64(filled(a).rows[b%40][a%3])
}

//purecuda:kernel
func largePhis(r *Results, a, b uint64) {
	x, y := filled(a), filled(b)
	for range b % 5 {
		x, y = y, filled(spoil(x))
	}
	r[0], r[1] = spoil(x), spoil(y)
}

//purecuda:kernel
func sliceOperations(r *Results, a, b uint64) {
	x := []uint16{1, 2, 3, 4, 5, 6, 7, 8, uint16(a)}
	r[0] = uint64(copy(x[a%5:], x[b%5:7]))
	y := x[2:5:7]
	y[b%3] = 99
	clear(x[a%9:][:1])
	r[1], r[2], r[3] = uint64(len(y)), uint64(cap(y[1:])), uint64(y[:5][4])
	var none []uint16
	r[4] = bit(none == nil) | bit(none[:0] == nil)<<1 | bit(x[9:] == nil)<<2 | uint64(copy(none, x))<<3
	made := make([]uint64, a%4, 6)
	r[5] = uint64(len(made)<<8 | cap(made))
	for i, v := range x {
		r[6+i] = uint64(v)
	}
	r[15] = uint64([2]uint16(y)[1] + (*[3]uint16)(y)[2])
}

//purecuda:kernel
func slicesOfSlices(r *Results, a, b uint64) {
	parts := [][]uint64{r[:2], r[2:5], r[5:]}
	pointers := [2]*uint64{&r[14], &r[15]}
	parts[a%3][1] = b
	parts[0], parts[2] = parts[2], parts[0]
	parts[b%3][0]++
	*pointers[a%2] += 7
	r[13] = bit(pointers[a%2] == pointers[b%2])
}

//purecuda:kernel
func unsignedIndex(r *Results, a, b uint64) { r[1] = r[:b%17][uint8(a)] + r[b] }

//purecuda:kernel
func signedIndex(r *Results, a, b uint64) { r[1] = uint64("constant"[int8(a)]) + r[:][int(b)] }

//purecuda:kernel
func sliceBounds(r *Results, a, b uint64) { r[0] = uint64(len(r[:4:9][int8(a):int8(b)])) }

//purecuda:kernel
func arrayBounds(r *Results, a, b uint64) { r[0] = uint64(len(r[:b]) + len(r[int8(a):])) }

//purecuda:kernel
func fullSliceBounds(r *Results, a, b uint64) {
	r[0] = uint64(cap(r[2:][int8(a):int8(b):int8(a+b+3)]))
	r[1] = uint64(cap(r[: 1 : a+9]))
}

//purecuda:kernel
func shortSlice(r *Results, a, b uint64) {
	r[0] = [4]uint64(r[:a%8])[3]
	r[1] = uint64(len(make([]byte, int8(b), 5)))
}

//purecuda:kernel
func nilPointers(r *Results, a, b uint64) {
	var p *point
	var q *[4]int
	if a%2 == 0 {
		p = &point{x: 4}
	}
	if b%2 == 0 {
		q = new([4]int)
	}
	for i := range q { // which needs no array
		r[i] = 1
	}
	var rows [][2]int
	for i := range rows[a] { // nor does this
		r[6] += uint64(i)
	}
	r[4] = uint64(p.x)
	r[5] = uint64(len(q[:]))
}

//purecuda:kernel
func assignmentOrder(r *Results, a, b uint64) {
	i := int(a % 8)
	i, r[i] = i+1, b
	r[i], r[i+1] = r[i-1], r[i]
	next := func() uint64 { i++; return uint64(i) }
	r[next()] = next() << next()
}

func bump(p *uint64) uint64 {
	*p += 3
	return *p % 5
}

func mix(x, y uint64) uint64 { return x<<8 ^ y }

func beforeAndAfter(x uint64) (uint64, uint64) { return x, bump(&x) }

// The specification leaves these open. The results are those of Go's compiler.
//
//purecuda:kernel
func readsFollowCalls(r *Results, a, b uint64) {
	stack, top := [4]uint64{a, b, 7}, 3
	pop := func() uint64 { top--; return stack[top] }
	stack[top] = pop() - pop()
	r[0], r[1] = stack[1], stack[3]
	r[2] = a + bump(&a)*a
	r[3] = mix(a*2, bump(&a)) + mix(mix(a, 1), bump(&a))
	r[4], r[5] = beforeAndAfter(b)
	r[6] = stack[b%4] + bump(&b) + bump(&stack[b%4])
	stack[b%4] += bump(&b)
	pair := [2]uint64{b, bump(&b)}
	before := a
	r[7], r[8], r[9] = pair[0], before+bump(&a), stack[0]^stack[1]<<1
	p := point{x: int32(a)}
	r[10] = p.sum() + uint64(p.x) + p.move(1).sum()
	var x, y = a, bump(&a)
	if a > bump(&a)+x {
		r[11] = y
	}
	for _, v := range stack[:2] {
		r[12] += bump(&stack[0]) + bump(&stack[1]) + v
	}
	switch a % 5 {
	case bump(&a):
		r[13] = 1
	}
	r[14] = uint64(len(r[:a%8])) + bump(&a)
}

//purecuda:kernel
func constantStrings(r *Results, a, b uint64) {
	words := [...]string{"", "go", "gopher", "gp", "h\xffé世\U0001F600\xed\xa0\x80\xc0\x80\xe4\xb8"}
	x, y := words[a%5], words[b%5]
	r[0] = bit(x == y) | bit(x < y)<<1 | bit(x >= y)<<2 | bit(x[:min(2, len(x))] == "go")<<3
	for i, c := range x {
		r[1] = r[1]*31 + uint64(c) + uint64(i)<<32
	}
	for range y {
		r[2]++
	}
	for i := range y {
		r[3] += uint64(i)
	}
	var buffer [8]byte
	r[4], r[5], r[6] = uint64(copy(buffer[:], max(x, y))), binary.LittleEndian.Uint64(buffer[:]), uint64(len(min(x, y)))
	switch x {
	case "go", "gp":
		r[7] = 1
	}
	c, size := utf8.DecodeRuneInString(y)
	r[8], r[9] = uint64(c), uint64(size)
	r[10] = uint64(len(x[b%4:]))
}

type level struct {
	name   string
	limits []int16
	parent *level
	scale  func(uint64) uint64
}

func double(x uint64) uint64 { return 2 * x }

var (
	modulus = [4]uint64{1: 1 << 63, 3: 7}
	same    = modulus
	ratio   = 0.75
	rounds  = [][]uint32{{1, 2, 3}, nil, 3: {4}}
	top     = level{name: "top", limits: []int16{-1, 5}, parent: &level{name: "root", limits: []int16{9}}, scale: double}
	key     = []byte("secret")
	big     = [100]uint8{5: 1, 99: 2}
)

func limb(x *[4]uint64, i uint64) uint64 { return x[i%4] }

//purecuda:kernel
func packageVariables(r *Results, a, b uint64) {
	r[0], r[1], r[2] = limb(&modulus, a), same[b%4], floatBits(ratio)
	for _, round := range rounds {
		for _, c := range round {
			r[3] = r[3]*10 + uint64(c)
		}
	}
	r[4], r[5], r[6] = uint64(top.limits[a%2]), uint64(len(top.parent.name))+uint64(top.parent.limits[0]), top.scale(a)
	mine := big
	mine[a%100]++
	r[7], r[8] = uint64(key[b%6]), uint64(mine[b%100]+big[a%100])
}

//purecuda:kernel
func standardLibrary(r *Results, a, b uint64) {
	red, green, blue := color.YCbCrToRGB(uint8(a), uint8(b), uint8(a>>8))
	x, _, _, alpha := color.NRGBA{red, green, blue, uint8(b)}.RGBA()
	r[0], r[1] = uint64(red)<<16|uint64(green)<<8|uint64(blue), uint64(x)<<32|uint64(alpha)
	values := []uint64{3, a, 9, b}
	slices.Reverse(values)
	r[2], r[3] = slices.Max(values), uint64(slices.IndexFunc(values, func(v uint64) bool { return v > b }))
	at, found := slices.BinarySearch([]uint64{1, 3, 5, 64}, a)
	var p, q [8]byte
	binary.BigEndian.PutUint64(p[:], a)
	binary.BigEndian.PutUint64(q[:], b)
	r[4], r[5], r[6] = uint64(at)<<1|bit(found), uint64(binary.LittleEndian.Uint32(p[3:])), bit(bytes.Equal(p[:], q[:]))
	r[7], r[8] = uint64(bytes.Compare(p[a%8:], q[b%8:])), uint64(bytes.IndexByte(p[:], uint8(b)))
	r[9], r[10] = uint64(strings.Compare("gopher"[a%6:], "p")), uint64(strings.IndexByte("gopher", 'e'+uint8(b)))
	r[11] = uint64(color.GrayModel.Convert(color.RGBA{red, green, blue, 255}).(color.Gray).Y)
}

//purecuda:kernel
func atomics(r *Results, a, b uint64) {
	atomic.StoreUint64(&r[0], a)
	r[1], r[2] = atomic.AddUint64(&r[0], b), atomic.SwapUint64(&r[0], b)
	r[3] = bit(atomic.CompareAndSwapUint64(&r[0], a, 5))
	r[4], r[5], r[6] = atomic.OrUint64(&r[0], 0xf0), atomic.AndUint64(&r[0], a), atomic.LoadUint64(&r[0])
	var n atomic.Int32
	var flag atomic.Bool
	n.Store(int32(a))
	r[7], r[8] = uint64(n.Add(-3)), bit(flag.CompareAndSwap(a > b, true))
}

// The pointer checks of -race would make the last line a fatal error instead of a panic.
//
//go:nocheckptr
//purecuda:kernel
func unsafePointers(r *Results, a, b uint64) {
	words := [2]uint64{a, b}
	halves := (*[4]uint32)(unsafe.Pointer(&words))
	halves[a%4]++
	asBytes := unsafe.Slice((*byte)(unsafe.Pointer(&r[2])), 8)
	asBytes[b%8] = *(*byte)(unsafe.Add(unsafe.Pointer(&words), a%16))
	*(*uint64)(unsafe.Pointer(uintptr(unsafe.Pointer(r)) + 24)) = 77
	r[0], r[1], r[4] = words[0], words[1], uint64(unsafe.String(unsafe.StringData("abc"), 2)[1])
	r[5] = uint64(len(unsafe.Slice(unsafe.SliceData(asBytes), int8(a)%4)))
}

//purecuda:kernel
func emptyTypes(r *Results, a, b uint64) {
	var none [0]int
	units := make([]struct{}, a%5, 8)
	for range units {
		r[0]++
	}
	r[1] = uint64(copy(units, units[:b%8])+len(none[:])) + bit(none == [0]int{})
}
