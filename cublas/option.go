package cublas

// An Option changes a product. Of two of one kind the later counts, and the zero Option does nothing.
type Option struct {
	kind        optionKind
	alpha, beta complex128
	axis        int
}

type optionKind uint8

const (
	transA optionKind = iota + 1
	transB
	scale
	tf32
	batchAxis
)

// TransA puts the transpose of a in its place. No data moves, and complex numbers are not conjugated.
func TransA() Option { return Option{kind: transA} }

// TransB is [TransA] for b.
func TransB() Option { return Option{kind: transB} }

// Scale makes the result c = alpha·a·b + beta·c. If beta is 0, c is not read. If alpha is 0, a and b are not.
// Both must fit the type of the sums: they are whole numbers for int8, and real unless the matrices are complex.
func Scale[S int | int32 | float32 | float64 | complex64 | complex128](alpha, beta S) Option {
	return Option{kind: scale, alpha: toComplex(alpha), beta: toComplex(beta)}
}

func toComplex(number any) (c complex128) {
	switch v := number.(type) {
	case int:
		c = complex(float64(v), 0)
	case int32:
		c = complex(float64(v), 0)
	case float32:
		c = complex(float64(v), 0)
	case float64:
		c = complex(v, 0)
	case complex64:
		c = complex128(v)
	case complex128:
		c = v
	}
	return c
}

// TF32 lets a GPU round float32 and complex64 inputs to 10 bits of mantissa, and so use its tensor cores,
// from compute capability 8.0 on. It changes nothing for other types and other devices.
func TF32() Option { return Option{kind: tf32} }

// BatchAxis names the axis along which the arrays of [GemmBatched] hold their matrices. It cannot be the fastest.
func BatchAxis(n int) Option { return Option{kind: batchAxis, axis: n} }

func (r *request) setOptions(opts []Option) {
	r.Alpha = 1
	for i := range opts {
		switch o := &opts[i]; o.kind {
		case transA:
			r.A.Trans = true
		case transB:
			r.B.Trans = true
		case scale:
			r.Alpha, r.Beta = o.alpha, o.beta
		case tf32:
			r.TF32 = true
		case batchAxis:
			r.hasBatchAxis, r.batchAxis = true, o.axis
		}
	}
}
