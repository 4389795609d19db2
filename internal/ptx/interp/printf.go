package interp

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// output gathers what a launch's blocks print, so that its order is the same each run.
type output struct {
	bytes atomic.Int64
	mu    sync.Mutex
	parts []printed
}

type printed struct {
	block int64
	text  []byte
}

func (o *output) add(block int64, text []byte) {
	if len(text) > 0 {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.parts = append(o.parts, printed{block, text})
	}
}

// flush writes the text of the blocks up to last. As on a GPU, a kernel cannot
// learn that its output was lost.
func (o *output) flush(to io.Writer, last int64) {
	slices.SortFunc(o.parts, func(a, b printed) int { return cmp.Compare(a.block, b.block) })
	var text []byte
	for _, part := range o.parts {
		if part.block <= last {
			text = append(text, part.text...)
		}
	}
	if o.bytes.Load() > MaxOutputBytes {
		text = fmt.Appendf(text, "\n[the kernel's output past %d bytes was dropped]\n", MaxOutputBytes)
	}
	if len(text) > 0 && to != nil {
		_, _ = to.Write(text)
	}
}

// conversion is one % of a format.
type conversion struct {
	flags            string
	width, precision int // precision is negative if absent
	length           string
	verb             byte
}

const maxFieldWidth = 1 << 16

var conversionPattern = regexp.MustCompile(`%([-+ #0]*)(\*|\d*)(\.\*|\.\d*)?(hh|h|ll|l|z|j|t|L)?([diouxXcspfFeEgGaA%])`)

// vprintf formats as C does, and returns the number of arguments, as CUDA does.
func vprintf(w *warp, call *instr, lane int, args []uint64) (count uint64) {
	if args[0] == 0 {
		return math.MaxUint64
	}
	cursor, room := args[1], MaxOutputBytes
	next := func(size int) uint64 {
		cursor = (cursor+uint64(size)-1)&^uint64(size-1) + uint64(size)
		count++
		return w.loadScalar(call, lane, cursor-uint64(size), size)
	}
	text := conversionPattern.ReplaceAllStringFunc(w.loadString(call, lane, args[0], maxStringBytes), func(spec string) (field string) {
		switch c := parseConversion(spec, next); {
		case room < 0:
		case c.verb == '%':
			field = "%"
		case c.verb == 's':
			field = c.pad("", w.loadString(call, lane, next(8), int(min(uint(c.precision), maxStringBytes))), false)
		default:
			field = c.format(next)
		}
		room -= len(field)
		return field
	})
	w.block.print(w.thread(lane), text)
	return count
}

func (b *block) print(thread int, text string) {
	if b.launch.output.bytes.Add(int64(len(text))) > MaxOutputBytes {
		return
	}
	if b.lastPrinted == nil {
		b.lastPrinted = map[int]string{}
	}
	b.printed, b.lastPrinted[thread] = append(b.printed, text...), text
}

func parseConversion(spec string, next func(size int) uint64) conversion {
	number := func(text string) int {
		n, _ := strconv.Atoi(text)
		if text == "*" {
			n = int(int32(next(4)))
		}
		return max(min(n, maxFieldWidth), -maxFieldWidth)
	}
	part := conversionPattern.FindStringSubmatch(spec)
	c := conversion{flags: part[1], width: number(part[2]), precision: -1, length: part[4], verb: part[5][0]}
	if c.width < 0 {
		c.flags, c.width = c.flags+"-", -c.width
	}
	if part[3] != "" {
		c.precision = number(part[3][1:])
	}
	return c
}

func (c conversion) has(flag string) bool { return strings.Contains(c.flags, flag) }

func (c conversion) format(next func(size int) uint64) string {
	switch c.verb {
	case 'c':
		return c.pad("", string([]byte{byte(next(4))}), false)
	case 'p':
		if addr := next(8); addr != 0 {
			return c.pad("0x", strconv.FormatUint(addr, 16), false)
		}
		return c.pad("", "(nil)", false)
	case 'd', 'i', 'o', 'u', 'x', 'X':
		width := cmp.Or(map[string]uint32{"": 32, "h": 16, "hh": 8}[c.length], 64)
		return c.cased(c.integer(extendFrom(next(int(max(width/8, 4))), width, c.verb == 'd' || c.verb == 'i')))
	}
	return c.cased(c.float(double(next(8))))
}

func (c conversion) cased(text string) string {
	if c.verb < 'a' {
		return strings.ToUpper(text)
	}
	return text
}

func (c conversion) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case c.has("+"):
		return "+"
	case c.has(" "):
		return " "
	}
	return ""
}

func (c conversion) integer(x uint64) string {
	prefix, base := "", 10
	switch c.verb {
	case 'd', 'i':
		if prefix = c.sign(int64(x) < 0); int64(x) < 0 {
			x = -x
		}
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; c.has("#") && x != 0 {
			prefix = "0x"
		}
	}
	digits, least := strings.TrimPrefix(strconv.FormatUint(x, base), "0"), c.precision
	if least < 0 {
		least = 1
	}
	if base == 8 && c.has("#") {
		least = max(least, len(digits)+1)
	}
	return c.pad(prefix, strings.Repeat("0", max(least-len(digits), 0))+digits, c.precision < 0)
}

func (c conversion) float(x float64) string {
	sign, verb, precision := c.sign(math.Signbit(x)), c.verb|0x20, c.precision
	switch x = math.Abs(x); {
	case math.IsNaN(x):
		return c.pad(sign, "nan", false)
	case math.IsInf(x, 0):
		return c.pad(sign, "inf", false)
	case verb == 'a': // Go gives the exponent two digits, and C one
		digits, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'x', precision, 64)[2:], "p")
		power, _ := strconv.Atoi(exponent)
		return c.pad(sign+"0x", fmt.Sprintf("%sp%+d", digits, power), true)
	case precision < 0:
		precision = 6
	case verb == 'g':
		precision = max(precision, 1)
	}
	format := "%.*" + string(verb)
	if c.has("#") {
		format = "%#" + format[1:]
	}
	return c.pad(sign, fmt.Sprintf(format, precision, x), true)
}

func (c conversion) pad(prefix, body string, zeros bool) string {
	n := max(c.width-len(prefix)-len(body), 0)
	switch {
	case c.has("-"):
		return prefix + body + strings.Repeat(" ", n)
	case zeros && c.has("0"):
		return prefix + strings.Repeat("0", n) + body
	}
	return strings.Repeat(" ", n) + prefix + body
}
