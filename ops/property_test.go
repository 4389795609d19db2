package ops_test

import (
	"flag"
	"math"
	"math/bits"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/opstest"
	"github.com/purecuda/purecuda/ops"
)

var caseBytes = flag.Int("case-bytes", 1<<17, "the usual size of the largest random matrix")

// dice draws the numbers of a case. They come from one seed, since rapid's own favour small ones,
// and most kernels are for matrices of some size.
type dice struct{ *rand.Rand }

// upTo returns 1 to n, with every order of magnitude equally likely.
func (d dice) upTo(n int) int { return int(math.Pow(float64(max(n, 1))+1, d.Float64())) }

func (d dice) coin() bool { return d.IntN(2) == 0 }

func (d dice) setup() opstest.Setup {
	size := [...]int{1 << d.IntN(6), 1 + d.IntN(64), d.upTo(len(opstest.Element{}))}[d.IntN(3)]
	placing := func() opstest.Placing {
		skew := [...]int{0, size * d.IntN(16), d.IntN(32)}[d.IntN(3)]
		return opstest.Placing{Skew: skew, Gap: d.IntN(2) * d.upTo(20)}
	}
	return opstest.Setup{Size: size, Dst: placing(), Src: placing()}
}

// factors returns n numbers whose product is a count of elements of that size, mostly a large one.
func (d dice) factors(n, size int) []int {
	left, factors := *caseBytes/size/d.upTo(d.upTo(*caseBytes/64)), make([]int, n)
	for k, at := range d.Perm(n) {
		if factors[at] = d.upTo(left); k == n-1 {
			factors[at] = max(left, 1)
		} else if d.IntN(4) == 0 {
			factors[at] = 1 << (bits.Len(uint(factors[at])) - 1)
		}
		left /= factors[at]
	}
	return factors
}

func (d dice) list(n, rows int) []uint32 {
	list := make([]uint32, n)
	for k := range list {
		list[k] = uint32(d.IntN(rows))
	}
	return list
}

// limbs returns the setup with an element cut into limbs, and their number.
func (d dice) limbs(u opstest.Setup) (opstest.Setup, int) {
	limbs := 1 + d.IntN(u.Size)
	for u.Size%limbs != 0 {
		limbs++
	}
	u.Size /= limbs
	return u, limbs
}

// randomCases make a case of each operation, of about n[0] by n[1] elements.
var randomCases = map[string]func(d dice, u opstest.Setup, n []int) opstest.Case{
	"Transpose": func(_ dice, u opstest.Setup, n []int) opstest.Case { return u.Transpose(n[0], n[1]) },
	"Copy":      func(_ dice, u opstest.Setup, n []int) opstest.Case { return u.Copy(n[0], n[1]) },
	"Fill":      func(_ dice, u opstest.Setup, n []int) opstest.Case { return u.Fill(n[0], n[1]) },
	"Pad": func(d dice, u opstest.Setup, n []int) opstest.Case {
		return u.Pad(d.IntN(n[0]+1), n[1]-d.IntN(2)*d.IntN(n[1]+1), n[0], n[1])
	},
	"RotatePad": func(d dice, u opstest.Setup, n []int) opstest.Case {
		padded := d.upTo(n[0])
		return u.RotatePad(n[0]/padded, 1+d.IntN(padded), padded, n[1])
	},
	"Lift": func(d dice, u opstest.Setup, n []int) opstest.Case { return u.Lift(n[0], n[1], d.upTo(n[0])) },
	"Broadcast": func(d dice, u opstest.Setup, n []int) opstest.Case {
		return u.Broadcast(d.upTo(n[0]+2), d.upTo(n[1]+2), n[0], n[1])
	},
	"Collapse": func(d dice, u opstest.Setup, n []int) opstest.Case {
		return u.Collapse(n[0], n[1], d.upTo(d.upTo(n[0])+2))
	},
	"SelectRows": func(d dice, u opstest.Setup, n []int) opstest.Case {
		rows := d.upTo(n[0])
		return u.SelectRows(rows, n[1], d.list(n[0], rows), d.coin())
	},
	"SelectRowsTransposed": func(d dice, u opstest.Setup, n []int) opstest.Case {
		rows := d.upTo(n[0])
		return u.SelectRowsTransposed(rows, n[1], d.list(n[0], rows), d.coin())
	},
	"Split": func(d dice, u opstest.Setup, n []int) opstest.Case {
		u, limbs := d.limbs(u)
		return u.Split(n[0], n[1], limbs, d.coin())
	},
	"Join": func(d dice, u opstest.Setup, n []int) opstest.Case {
		u, limbs := d.limbs(u)
		return u.Join(n[0], n[1], limbs, d.coin())
	},
	"BitReverse": func(d dice, u opstest.Setup, n []int) opstest.Case {
		return u.BitReverse(bits.Len(uint(n[0]))-1, n[1], d.coin())
	},
	"Permute": func(d dice, u opstest.Setup, _ []int) opstest.Case {
		rank := d.upTo(8)
		u.Dst.Gap, u.Src.Gap = u.Dst.Gap/rank, u.Src.Gap/rank // gaps multiply
		return u.Permute(d.factors(rank, u.Size), d.Perm(rank)...)
	},
}

// forRandomCases runs check on random cases of each operation, on each device.
func forRandomCases(t *testing.T, count int, check func(t *rapid.T, dev *driver.Device, c opstest.Case)) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for name, draw := range randomCases {
			t.Run(name, func(t *testing.T) {
				seeded(t, count)
				rapid.Check(t, func(t *rapid.T) {
					d := dice{rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), rapid.Uint64().Draw(t, "sequence")))}
					u := d.setup()
					check(t, dev, draw(d, u, d.factors(2, u.Size)))
				})
			})
		}
	})
}

// seeded gives rapid a fixed seed and that many checks, unless the command line has its own.
func seeded(t *testing.T, checks int) {
	for name, value := range map[string]int{"rapid.seed": 1, "rapid.checks": checks} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			require.NoError(t, f.Value.Set(strconv.Itoa(value)))
			t.Cleanup(func() { require.NoError(t, f.Value.Set(f.DefValue)) })
		}
	}
}

func checkCase(t *rapid.T, dev *driver.Device, c opstest.Case) { c.Check(t, dev.Stream()) }

func TestOperationsMatchPlainLoops(t *testing.T) { forRandomCases(t, 60, checkCase) }

// The code for huge matrices is too slow to reach on the emulator, so this takes small ones for huge.
func TestPathsForHugeMatricesMatchPlainLoops(t *testing.T) {
	ops.LowerLimits(t)
	forRandomCases(t, 20, checkCase)
}

func TestABroadcastThatCopiesItsOwnStartMatchesAPlainLoop(t *testing.T) {
	ops.LowerLimits(t)
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for _, dst := range []opstest.Placing{{}, {Skew: 5}, {Skew: 3, Gap: 2}} {
			u := opstest.Setup{Size: 3, Dst: dst, Src: opstest.Placing{Gap: 1}}
			u.Broadcast(7, 5, 10, 2003).Check(t, dev.Stream())
			u.Broadcast(101, 3, 1500, 17).Check(t, dev.Stream())
		}
	})
}

func TestOperationsWorkInGraphs(t *testing.T) {
	forRandomCases(t, 6, func(t *rapid.T, dev *driver.Device, c opstest.Case) {
		c.CheckWith(t, dev.Stream(), func(call func(*driver.Stream) error) error {
			graph, err := dev.Capture(call)
			if err != nil {
				return err
			}
			defer graph.Close()
			return graph.Launch(dev.Stream())
		})
	})
}
