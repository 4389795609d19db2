package gokernels

//purecuda:for i reduce=+
func dot(i int, x, y []float32) float32 { return x[i] * y[i] }

//purecuda:for i reduce=min
func smallest(i int, x []int16) int16 { return x[i] }

//purecuda:for i reduce=max
func largest(i int, x []float64) float64 { return x[i] }

// Affine is the function x -> A*x + B. Composing them is associative and not commutative.
type Affine struct{ A, B uint32 }

func same() Affine { return Affine{1, 0} }

//purecuda:operator identity=same
func then(f, g Affine) Affine { return Affine{g.A * f.A, g.A*f.B + g.B} }

func affineAt(i, j int) Affine { return Affine{uint32(2*(i+7*j) + 3), uint32(i ^ j<<8)} }

//purecuda:for i,j reduce=then
func compose(i, j int) Affine { return affineAt(i, j) }

// addPositive has no identity, and can panic.
//
//purecuda:operator commutative
func addPositive(a, b int32) int32 {
	if a+b < 0 {
		panic("the sum overflows")
	}
	return a + b
}

//purecuda:for i reduce=addPositive
func checkedSum(i int, x []int32) int32 { return x[i] }
