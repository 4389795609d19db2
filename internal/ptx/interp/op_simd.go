package interp

// part returns the type of one of the n parts of a u32 or s32.
func (n integer) part(parts int) integer {
	return integer{n.ones >> (32 - 32/parts), n.sign >> (32 - 32/parts)}
}

func decodeDot(d *decoder) action {
	terms, skip := 4, 0
	if d.is("dp2a") {
		terms, skip = 2, 16*int(boolBit(d.choice("lo hi") == "hi"))
	}
	left, right := d.dtype("u32 s32").part(terms), d.dtype("u32 s32").part(4)
	d.bind(b32, b32, b32, b32)
	return ternary(func(a, b, sum uint64) uint64 {
		for i := range terms {
			sum += left.extend(a>>(32/terms*i)) * right.extend(b>>(skip+8*i))
		}
		return sum
	})
}

// simdOperations are the video instructions, less the 2 or 4 that ends their names.
var simdOperations = map[string]func(a, b int64) int64{
	"vadd":     func(a, b int64) int64 { return a + b },
	"vsub":     func(a, b int64) int64 { return a - b },
	"vavrg":    func(a, b int64) int64 { return (a + b + int64(boolBit(a+b >= 0))) >> 1 },
	"vabsdiff": func(a, b int64) int64 { return max(a-b, b-a) },
	"vmin":     func(a, b int64) int64 { return min(a, b) },
	"vmax":     func(a, b int64) int64 { return max(a, b) },
	"vset":     nil, // it has a comparison among its modifiers
}

func decodeSIMD(d *decoder) action {
	op := d.in.text.Op
	parts, operation, result := int(op[len(op)-1]-'0'), simdOperations[op[:len(op)-1]], u32
	if operation != nil {
		result = d.dtype("u32 s32")
	} else {
		holds := relations[d.choice(signedRelations)]
		operation = func(a, b int64) int64 { return int64(boolBit(holds&relate(a, b) != 0)) }
	}
	out, left, right := result.part(parts), d.dtype("u32 s32").part(parts), d.dtype("u32 s32").part(parts)
	mode := d.option("sat add")
	d.bind(b32, b32, b32, b32)
	return ternary(func(a, b, c uint64) uint64 {
		for shift := 0; shift < 32; shift += 32 / parts {
			x := operation(int64(left.extend(a>>shift)), int64(right.extend(b>>shift)))
			switch mode {
			case "add":
				c += uint64(x)
			case "sat":
				c = pick(out.ones<<shift, out.clamp(x)<<shift, c)
			default:
				c = pick(out.ones<<shift, uint64(x)<<shift, c)
			}
		}
		return c
	})
}
