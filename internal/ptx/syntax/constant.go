package syntax

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// ConstantKind is the type of a Constant.
type ConstantKind uint8

// The types of constants.
const (
	Signed   ConstantKind = iota
	Unsigned              // has a U, or does not fit an int64
	Float32               // 0f3F800000
	Float64               // 0d3FF0000000000000 or 1.0
)

// Constant is the value of a literal or of a constant expression.
type Constant struct {
	Kind ConstantKind
	Bits uint64
}

// IsFloat reports whether c is a floating-point number.
func (c Constant) IsFloat() bool { return c.Kind >= Float32 }

// Float returns c as a float64.
func (c Constant) Float() float64 {
	switch c.Kind {
	case Signed:
		return float64(int64(c.Bits))
	case Unsigned:
		return float64(c.Bits)
	case Float32:
		return float64(math.Float32frombits(uint32(c.Bits)))
	}
	return math.Float64frombits(c.Bits)
}

func fromFloat(f float64) Constant { return Constant{Float64, math.Float64bits(f)} }

func fromBool(b bool) Constant {
	if b {
		return Constant{Bits: 1}
	}
	return Constant{}
}

func parseLiteral(text string) (c Constant, ok bool) {
	var err error
	switch lower := strings.ToLower(text); {
	case strings.Contains(text, "_"):
		return c, false
	case strings.HasPrefix(lower, "0f") && len(text) == 2+8:
		c.Kind = Float32
		c.Bits, err = strconv.ParseUint(text[2:], 16, 32)
	case strings.HasPrefix(lower, "0d") && len(text) == 2+16:
		c.Kind = Float64
		c.Bits, err = strconv.ParseUint(text[2:], 16, 64)
	case !strings.HasPrefix(lower, "0x") && strings.ContainsAny(lower, ".e"):
		f, err := strconv.ParseFloat(text, 64)
		return fromFloat(f), err == nil
	default:
		digits, unsigned := strings.CutSuffix(lower, "u")
		c.Bits, err = strconv.ParseUint(digits, 0, 64)
		if unsigned || c.Bits > math.MaxInt64 {
			c.Kind = Unsigned
		}
	}
	return c, err == nil
}

// precedence ranks the binary operators as C does.
var precedence = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
	"<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}

func (l *lexer) expression() Constant {
	l.nest()
	defer l.unnest()
	c := l.binary(1)
	if !l.accept("?") {
		return c
	}
	yes := l.expression()
	l.expect(":")
	if no := l.expression(); c.Bits == 0 {
		return no
	}
	return yes
}

func (l *lexer) binary(level int) Constant {
	a := l.unary()
	for precedence[l.tok.text] >= level {
		op := l.next().text
		b := l.binary(precedence[op] + 1)
		if a.IsFloat() || b.IsFloat() {
			a = l.applyFloat(op, a.Float(), b.Float())
		} else {
			a = l.applyInteger(op, a, b)
		}
	}
	return a
}

func (l *lexer) unary() Constant {
	l.nest()
	defer l.unnest()
	switch {
	case l.accept("+"):
		return l.unary()
	case l.accept("-"):
		return negate(l.unary())
	case l.accept("!"):
		return fromBool(l.unary().Bits == 0)
	case l.accept("~"):
		return Constant{Unsigned, ^l.unary().Bits}
	case l.accept("WARP_SZ"):
		return Constant{Bits: 32}
	case l.accept("("):
		return l.parenthesised()
	}
	c, ok := parseLiteral(l.tok.text)
	if !ok || l.tok.kind != tokenNumber {
		l.unexpected("a number")
	}
	l.next()
	return c
}

func (l *lexer) parenthesised() Constant {
	if kind, isCast := map[string]ConstantKind{".s64": Signed, ".u64": Unsigned}[l.tok.text]; isCast {
		l.next()
		l.expect(")")
		return Constant{kind, l.unary().Bits}
	}
	c := l.expression()
	l.expect(")")
	return c
}

func negate(c Constant) Constant {
	switch c.Kind {
	case Float32:
		c.Bits ^= 1 << 31
	case Float64:
		c.Bits ^= 1 << 63
	default:
		c.Bits = -c.Bits
	}
	return c
}

func compare(op string, order int) (c Constant, ok bool) {
	holds, ok := map[string]bool{
		"==": order == 0, "!=": order != 0, "<": order < 0, ">": order > 0, "<=": order <= 0, ">=": order >= 0,
	}[op]
	return fromBool(holds), ok
}

func (l *lexer) applyFloat(op string, a, b float64) Constant {
	if f, ok := map[string]float64{"+": a + b, "-": a - b, "*": a * b, "/": a / b}[op]; ok {
		return fromFloat(f)
	}
	c, ok := compare(op, cmp.Compare(a, b))
	if !ok {
		l.fail("%q needs integers", op)
	}
	return c
}

func (l *lexer) applyInteger(op string, a, b Constant) Constant {
	x, y, kind := a.Bits, b.Bits, max(a.Kind, b.Kind)
	switch op {
	case "&&":
		return fromBool(x != 0 && y != 0)
	case "||":
		return fromBool(x != 0 || y != 0)
	case "<<":
		return Constant{a.Kind, x << y}
	case ">>":
		if a.Kind == Signed {
			return Constant{Signed, uint64(int64(x) >> y)}
		}
		return Constant{Unsigned, x >> y}
	case "/", "%":
		return l.divide(op, x, y, kind)
	}
	if v, ok := map[string]uint64{"+": x + y, "-": x - y, "*": x * y, "&": x & y, "|": x | y, "^": x ^ y}[op]; ok {
		return Constant{kind, v}
	}
	order := cmp.Compare(x, y)
	if kind == Signed {
		order = cmp.Compare(int64(x), int64(y))
	}
	c, _ := compare(op, order)
	return c
}

func (l *lexer) divide(op string, x, y uint64, kind ConstantKind) Constant {
	switch {
	case y == 0:
		l.fail("division by zero")
		return Constant{}
	case op == "%": // unsigned whatever its operands, unlike C's
		return Constant{Unsigned, x % y}
	case kind == Signed:
		return Constant{Signed, uint64(int64(x) / int64(y))}
	}
	return Constant{Unsigned, x / y}
}

// bounded checks that c is an integer from 0 to limit.
func (l *lexer) bounded(c Constant, what string, limit uint64) int {
	if limit = min(limit, math.MaxInt); c.IsFloat() || c.Bits > limit {
		l.fail("%s must be an integer from 0 to %d", what, limit)
		return 0
	}
	return int(c.Bits)
}

func (l *lexer) smallInteger(what string) int { return l.bounded(l.unary(), what, math.MaxInt32) }
