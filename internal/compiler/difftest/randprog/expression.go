package randprog

import (
	"fmt"
	"strconv"
	"strings"
)

// The forms of expression. Most of the longer ones are what some pass looks for, or nearly that. In them:
//
//	$T $N     the expression's type, and its unsigned twin    $x $y $z  expressions of that type
//	$U        another integer type                            $u $t     expressions of that type
//	$c $d $p  constants; $p is not zero                       $v $w     variables of the type $T
//	$k $l $r  constant shift counts; $l + $r is the width     $s        a shift count that is not negative
//	$b $a     conditions                                      $i $j     ints that are likely to be small
//	$<        a comparison                                    $+        an operator that cannot panic
var (
	intForms = []string{
		"$x + $y", "$x - $y", "$x * $y", "$x $+ $y", "$x $+ $y", "$x $+ $y", "$x $+ $c", "$x $+ $c", "$c $+ $x", "$x + $c", "-$x", "^$x",
		"$x << $k", "$x >> $k", "$x << $s", "$x >> $s", "$T($c) << $s", "$T($c) >> $s", "$x / $p", "$x % $p", "$x / $p", "$x % $p",
		"$x / ($y | 1)", "$x % ($y | 1)", "min($x, $y)", "max($x, $y)", "min($x, $c)", "max($x, $c)", "min(max($x, $c), $d)",
		"$T($u)", "$T($u)", "$T($U($x))", "$T($i)", "fromBool[$T]($b)", "pick($b, $x, $y)", "pick[$T]($b, $c, $d)",
		// Identities.
		"$v + $y - $v", "$v - $w + $w", "$y + $v - $v", "($x + $c) - ($y + $d)", "$c - ($x + $d)", "($x + $c) * $y", "($x + $c) * $d", "$x * $c << $k",
		"($x $+ $c) $+ $d", "$v $+ $v", "$x << $k >> $k", "$x >> $l >> $k", "$x >> $k << $k", "$x >> $k & $c", "$v<<$l $+ $v>>$r",
		"$T($N($v)<<$l | $N($v)>>$r)", "$v / $p * $p + $v % $p", "pick($v $< $w, $v, $w)", "pick($v $< $w, $v - $w, $v)", "pick($v $< $c, $v, $v - $c)",
		"pick($b, pick($b, $x, $y), $z)", "pick($v < 0, -$v, $v)",
		// Values packed into words, and taken out.
		"$T($U(uint64($u) | uint64($t)<<$k))", "$T($U((uint64(uint32($u)) | uint64($t)<<32) >> 32))", "$T(uint8((uint32(uint8($u)) | uint32(uint8($t))<<8 | uint32($x)<<16) >> $k))",
		// Ranges that just fit a narrower type, or just do not.
		"$T($u) * $T($t)", "$T($u) $+ $T($t)", "$T($u) / $p", "$T($u) % $p", "$T(int64($u) * int64($t) >> $k)", "$T(uint64(uint32($x)) * uint64(uint32($y)) >> 32)",
		"$T(int64($u) / (int64($t) | 1))", "$T(uint64($u) % (uint64($t) | 1))", "($x & $c) $+ ($y & $d)", "($x & $c + $d) / $p", "($x >> $k) * ($y >> $l)",
		"$x % $p $+ $c", "$T($i * $j)", "$T($i - $j) / $p", "$T($i - $j) >> $k", "$T($i) << $k",
		// The library, and package variables.
		"$T(bits.OnesCount$W($N($x)))", "$T(bits.LeadingZeros$W($N($x)))", "$T(bits.TrailingZeros$W($N($x)))", "$T(bits.Len$W($N($x)))",
		"$T(bits.Reverse$W($N($x)))", "$T(bits.RotateLeft$W($N($x), int($u)))", "$T(bits.RotateLeft$W($N($x), $k - 9))",
		"$T(bits.ReverseBytes32(uint32($x)))", "$T(bits.ReverseBytes64(uint64($x)))",
		"$T(primes[$u & 7])", "$T(offsets[uint($u) % 7])", "$T(nested[$u & 1][uint($t) % 3])", "$T(text[$u & 15])",
	}
	panickingIntForms = []string{"$x / $y", "$x % $y", "$c / $x", "$x << $u", "$x >> $i", "$x / $T($i)", "$T(primes[$i])", "$T(offsets[$i])", "$T(text[$i])"}

	floatForms = []string{
		"$x + $y", "$x - $y", "$T($x * $y)", "$T($x / $y)", "$x + $c", "$c - $x", "$x - $c", "$T($x * $c)", "$T($x / $p)", "$T($c / $x)", "-$x", "$v - $v",
		"$T($x * $y) + $z", "$z - $T($x * $y)", "$T($x / $p) + $y", "min($x, $y)", "max($x, $y)", "max($x, $c)", "pick($v $< $w, $v, $w)", "pick($b, $x, $y)",
		"$T($u)", "$T($U($t) >> 1)", "$T(float32($x))", "$T(float64($x) + float64($y))",
		"$T(math.Sqrt(float64($x)))", "$T(math.Abs(float64($x)))", "$T(math.Floor(float64($x)))", "$T(math.Ceil(float64($x)))",
		"$T(math.Trunc(float64($x)))", "$T(math.RoundToEven(float64($x)))", "$T(math.FMA(float64($x), float64($y), float64($z)))",
		"$T(math.Float32frombits(uint32($u)))", "$T(int64($u))",
		// These products are exact, so they may be fused.
		"$T(int8($u))*$T(int8($t)) + $x", "$x - $T(int8($u))*$T(int8($t))", "$T(int8($u))*$T(uint8($t)) - $T(int8($t))*3",
	}
	unfusedForms = []string{"$x*$y + $z", "$z - $x*$y", "$x * $y", "$x*$y - $z*$v", "real(complex($x, $y) * complex($z, $v))"}

	comparisonForms = []string{
		"$x $< $y", "$x $< $c", "$x $< $c", "$v $< $w", "$v $< $c", "$v + $c $< $v", "$v + $c $< $w + $d", "$v - $w $< 0", "pick[$T]($b, $c, $d) $< $c",
		"fromBool[$U]($b) $< 1", "pick($a, $b, true)",
	}
	indexForms = []string{"$i $< $j", "$i $< $k", "$i + 1 $< $j", "uint($i) $< uint($j)", "$i & 1 == 0", "$i % 3 != 1", "$i - $j $< 2", "int32($i) $< int32($j)"}
	logicForms = []string{"$a && $b", "$a || $b", "!$a", "$a == $b", "$a != $b", "$a && !$b || $x $< $y", "$v >= $c && $v < $d"}
)

// expand turns a form into a node. A letter that it has twice stands for the same thing.
func (g *generator) expand(form string, t *typ, depth int) *node {
	n, other := &node{}, g.intType()
	left := 1 + g.IntN(max(t.bits, 2)-1)
	var b strings.Builder
	var meanings [128]string
	child := func(kid *node) string {
		n.kids = append(n.kids, kid)
		return "$" + strconv.Itoa(len(n.kids)-1)
	}
	meaning := func(letter byte) string {
		switch letter {
		case 'T':
			return t.name
		case 'N':
			return t.unsigned()
		case 'W':
			return strings.TrimPrefix(t.unsigned(), "uint")
		case 'U':
			return other.name
		case 'x', 'y', 'z':
			return child(g.expr(t, g.IntN(depth+1)))
		case 'u', 't':
			return child(g.expr(other, g.IntN(depth+1)))
		case 'v', 'w':
			return child(g.expr(t, 0))
		case 'a', 'b':
			return child(g.condition(g.IntN(depth + 1)))
		case 'i', 'j':
			return child(g.smallInt())
		case 's':
			return fmt.Sprintf(oneOf(g, "(%s & 7)", "(%s & 31)", "(%s & 63)", "(%s & 127)", "uint8(%s)", "uint64(%s)"), child(g.expr(other, 0)))
		case 'c', 'd':
			return g.constant(t)
		case 'p':
			return g.divisor(t)
		case 'k':
			return strconv.Itoa(oneOf(g, 1, 2, 8, 16, 31, 32, g.IntN(t.bits+2), g.IntN(t.bits+2)))
		case 'l':
			return strconv.Itoa(left)
		case 'r':
			return strconv.Itoa(t.bits - left)
		case '<':
			return oneOf(g, "<", "<=", ">", ">=", "==", "!=", "<", ">=")
		}
		return oneOf(g, "+", "-", "*", "&", "|", "^", "&^", "+", "^")
	}
	for {
		before, after, found := strings.Cut(form, "$")
		if b.WriteString(before); !found {
			n.text = b.String()
			return n
		}
		if meanings[after[0]] == "" {
			meanings[after[0]] = meaning(after[0])
		}
		b.WriteString(meanings[after[0]])
		form = after[1:]
	}
}

// operation returns an expression of the type result in one of the forms, in which $T is t.
func (g *generator) operation(result *typ, forms []string, t *typ, depth int) *node {
	n := g.expand(oneOf(g, forms...), t, max(depth, 0))
	n.text, n.typ = "("+n.text+")", result
	return n
}

func (g *generator) divisor(t *typ) string {
	for {
		if c := g.constant(t); c != "0" && c != "0.0" {
			return c
		}
	}
}

// expr returns a scalar expression without effects. It is never a constant, whose overflow would not compile.
func (g *generator) expr(t *typ, depth int) *node {
	switch {
	case t.kind == kindBool:
		return g.condition(depth)
	case depth <= 0:
		return g.operand(t)
	case t.kind == kindFloat && g.noFMA && g.chance(40):
		return g.operation(t, unfusedForms, t, depth-1)
	case t.kind == kindFloat:
		return g.operation(t, floatForms, t, depth-1)
	case g.chance(g.daring):
		return g.panicking(t, func() *node { return g.operation(t, panickingIntForms, t, depth-1) })
	}
	return g.operation(t, intForms, t, depth-1)
}

func (g *generator) condition(depth int) *node {
	if v := g.find(func(v *variable) bool { return v.typ == tBool }); v != nil && g.chance(30) {
		return g.read(v, tBool)
	}
	if p := g.find(func(v *variable) bool { return v.typ.kind == kindPointer }); p != nil && g.chance(15) {
		q := g.find(func(v *variable) bool { return v.typ.name == p.typ.name })
		return expression(tBool, "("+p.name+oneOf(g, " == ", " != ")+oneOf(g, q.name, "nil")+")")
	}
	switch {
	case depth > 0 && g.chance(35):
		return g.operation(tBool, logicForms, g.scalarType(), depth-1)
	case g.chance(35):
		return g.operation(tBool, indexForms, tInt8, 0)
	case g.chance(4):
		t := g.partOf(oneOf(g, g.vars...).typ, false)
		return expression(tBool, "($0 == $1)", g.value(t), g.value(t))
	}
	return g.operation(tBool, comparisonForms, g.scalarType(), depth-1)
}

// operand returns a number that is read from a variable.
func (g *generator) operand(t *typ) *node {
	if v := g.find(func(v *variable) bool { return v.typ.holds(t) }); v != nil && g.chance(70) {
		return g.read(v, t)
	}
	v := g.find(func(*variable) bool { return true })
	from := g.partOf(v.typ, true)
	return g.convert(g.read(v, from), from, t)
}

// convert converts between scalar types, but not to bool.
func (g *generator) convert(x *node, from, to *typ) *node {
	switch {
	case from == to:
		return x
	case from.kind == kindBool:
		return expression(to, to.name+"(fromBool[uint8]($0))", x)
	case from.kind != kindFloat || to.kind == kindFloat:
		return expression(to, to.name+"($0)", x)
	case g.chance(30):
		return expression(to, fmt.Sprintf("%s(bits%d($0))", to.name, from.bits), x)
	case to.signed:
		return expression(to, fmt.Sprintf("fromFloat[%s, %s]($0, -0x1p%d, 0x1p%[3]d)", to.name, from.name, to.bits-1), x)
	}
	return expression(to, fmt.Sprintf("fromFloat[%s, %s]($0, -1, 0x1p%d)", to.name, from.name, to.bits), x)
}

// value returns an expression of a type without pointers.
func (g *generator) value(t *typ) *node {
	if t.isScalar() {
		return g.expr(t, g.IntN(g.depth+1))
	}
	if v := g.find(func(v *variable) bool { return v.typ.holds(t) }); v != nil && g.chance(60) {
		return g.read(v, t)
	}
	var parts []string
	var kids []*node
	for i := range min(max(t.len, len(t.fields)), 4) {
		if g.chance(25) {
			continue
		}
		key, part := strconv.Itoa(i), t.elem
		if t.kind == kindStruct {
			key, part = "f"+key, t.fields[i]
		}
		parts = append(parts, fmt.Sprintf("%s: $%d", key, len(kids)))
		if part.isScalar() {
			kids = append(kids, g.expr(part, g.IntN(2)))
		} else {
			kids = append(kids, g.value(part))
		}
	}
	return expression(t, "("+t.name+"{"+strings.Join(parts, ", ")+"})", kids...)
}
