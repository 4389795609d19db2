// Package support has the operations of Go that take more than a few instructions. The front end embeds this file and
// compiles it into the kernels that need it, without bounds checks. It can import nothing.
package support

// EqualStrings is a == b.
func EqualStrings(a, b string) bool { return len(a) == len(b) && CompareStrings(a, b) == 0 }

// CompareStrings is strings.Compare.
func CompareStrings(a, b string) int { return compare(a, b) }

// CompareBytes is bytes.Compare.
func CompareBytes(a, b []byte) int { return compare(a, b) }

func compare[S string | []byte](a, b S) int {
	difference := len(a) - len(b)
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			difference = int(a[i]) - int(b[i])
			break
		}
	}
	return min(max(difference, -1), 1)
}

// IndexInString is strings.IndexByte.
func IndexInString(s string, c byte) int { return index(s, c) }

// IndexInBytes is bytes.IndexByte.
func IndexInBytes(s []byte, c byte) int { return index(s, c) }

func index[S string | []byte](s S, c byte) int {
	for i := range len(s) {
		if s[i] == c {
			return i
		}
	}
	return -1
}

// StringWord returns bytes 8*i to 8*i+7 of s in little-endian order, with zeros past its end.
func StringWord(s string, i int) (word uint64) {
	for at := min(8*i+8, len(s)) - 1; at >= 8*i; at-- {
		word = word<<8 | uint64(s[at])
	}
	return word
}

// DecodeRune returns the rune at s[i:] as a range loop does, and where the next starts.
func DecodeRune(s string, i int) (r rune, next int) {
	const replacement = 0xfffd
	if i >= len(s) {
		return 0, i
	}
	var size int
	var least rune // a smaller one has a shorter form
	switch r = rune(s[i]); {
	case r < 0x80:
		return r, i + 1
	case r>>5 == 0b110:
		size, least = 2, 0x80
	case r>>4 == 0b1110:
		size, least = 3, 0x800
	case r>>3 == 0b11110:
		size, least = 4, 0x10000
	}
	if size == 0 || size > len(s)-i {
		return replacement, i + 1
	}
	r &= 0x7f >> uint(size)
	for at := i + 1; at < i+size; at++ {
		if s[at]>>6 != 0b10 {
			return replacement, i + 1
		}
		r = r<<6 | rune(s[at]&0x3f)
	}
	if r < least || r > 0x10ffff || r>>11 == 0xd800>>11 { // the last is a surrogate half
		return replacement, i + 1
	}
	return r, i + size
}

// DivideComplex is (a+bi) / (c+di), by Smith's method, with the infinities and zeros of annex G of C99.
func DivideComplex(a, b, c, d float64) (re, im float64) {
	if abs(c) >= abs(d) {
		ratio := d / c
		scale := c + ratio*d
		re, im = (a+b*ratio)/scale, (b-a*ratio)/scale
	} else {
		ratio := c / d
		scale := d + ratio*c
		re, im = (a*ratio+b)/scale, (b*ratio-a)/scale
	}
	if !isNaN(re) || !isNaN(im) {
		return re, im
	}
	var zero float64
	switch inf := 1 / zero; {
	case c == 0 && d == 0 && (!isNaN(a) || !isNaN(b)):
		return 1 / c * a, 1 / c * b
	case (isInf(a) || isInf(b)) && isFinite(c) && isFinite(d):
		a, b = direction(a), direction(b)
		return inf * (a*c + b*d), inf * (b*c - a*d)
	case (isInf(c) || isInf(d)) && isFinite(a) && isFinite(b):
		c, d = direction(c), direction(d)
		return zero * (a*c + b*d), zero * (b*c - a*d)
	}
	return re, im
}

// PowOfNegativeZero is math.Pow for the arguments with which that calls itself: x is -0, and y is finite and not 0.
func PowOfNegativeZero(x, y float64) float64 {
	if x != 0 || 1/x > 0 {
		panic("goptx does not know this version of math.Pow")
	}
	if odd := abs(y) < 1<<53 && float64(int64(y)) == y && int64(y)&1 == 1; !odd {
		x = 0
	}
	if y < 0 {
		return 1 / x
	}
	return x
}

const maxFloat = 0x1.fffffffffffffp1023

func abs(x float64) float64   { return max(x, -x) }
func isInf(x float64) bool    { return abs(x) > maxFloat }
func isFinite(x float64) bool { return abs(x) <= maxFloat }
func isNaN(x float64) bool    { return !isFinite(x) && !isInf(x) }

// direction returns 1 for an infinity and 0 for anything else, with the sign of x.
func direction(x float64) float64 {
	switch {
	case x > maxFloat:
		return 1
	case x < -maxFloat:
		return -1
	case isNaN(x):
		return 0
	}
	return x * 0
}
