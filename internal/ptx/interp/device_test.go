package interp

import (
	"embed"
	bin "encoding/binary"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

//go:generate testdata/compile.sh speed.cu speed.ptx -arch=compute_60
//go:generate testdata/compile.sh printf.cu printf.ptx -arch=compute_60
//go:generate testdata/compile.sh correct.cu correct.ptx -arch=compute_80
//go:generate testdata/compile.sh strict.cu strict.ptx -arch=compute_80 -lineinfo
//go:generate testdata/compile.sh strict.cu strict_debug.ptx --cuda=13.0 -arch=compute_90 -G
//go:generate testdata/compile.sh bugs.cu bugs.ptx -arch=compute_80 -lineinfo
//go:generate testdata/compile.sh bugs.cu bugs_debug.ptx --cuda=13.0 -arch=compute_90 -G

//go:embed testdata
var testdata embed.FS

func readFile(t testing.TB, name string) string {
	t.Helper()
	data, err := testdata.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(data)
}

// device is the least Memory that a test needs.
type device struct {
	regions []Region
	freed   uint64
}

var errFreed = errors.New("it was freed")

func (d *device) Find(addr uint64) (Region, error) {
	for _, r := range d.regions {
		if addr-r.Base < uint64(len(r.Data)) && r.Base == d.freed {
			return Region{}, errFreed
		} else if addr-r.Base < uint64(len(r.Data)) {
			return r, nil
		}
	}
	return Region{}, errors.New("it is in no allocation")
}

func (d *device) alloc(name string, size, _ int) (Region, error) {
	if size > 1<<26 {
		return Region{}, errors.New("out of memory")
	}
	d.regions = append(d.regions, Region{Base: 1<<44 + uint64(len(d.regions))<<32, Data: make([]byte, size), Name: name})
	return d.regions[len(d.regions)-1], nil
}

// words allocates n 32-bit words, where word i is value(i) if that is given.
func (d *device) words(n int, value func(i int) int) Region {
	r, _ := d.alloc(fmt.Sprintf("buffer %d", len(d.regions)), 4*n, 4)
	for i := 0; value != nil && i < n; i++ {
		bin.LittleEndian.PutUint32(r.Data[4*i:], uint32(value(i)))
	}
	return r
}

// fresh allocates n words that nothing has written.
func (d *device) fresh(n int) Region {
	d.words(n, nil)
	r := &d.regions[len(d.regions)-1]
	fillPoison(r.Data)
	r.Uninit = NewUninitMap(len(r.Data))
	return *r
}

func intsOf(r Region) []int {
	values := make([]int, len(r.Data)/4)
	for i := range values {
		values[i] = int(int32(bin.LittleEndian.Uint32(r.Data[4*i:])))
	}
	return values
}

func identity(i int) int { return i }

func (d *device) load(t testing.TB, ptx string) *Program {
	t.Helper()
	m, err := syntax.Parse([]byte(ptx))
	require.NoError(t, err)
	p, err := Load(m, d.alloc)
	require.NoError(t, err)
	return p
}

// prepare looks a kernel up and describes a checked, one-dimensional launch of it.
func (d *device) prepare(t testing.TB, p *Program, name string, grid, block int, args ...uint64) (*Kernel, *Launch) {
	t.Helper()
	k, err := p.Kernel(name)
	require.NoError(t, err)
	params := make([]byte, k.signature.ParamBytes())
	for i, param := range k.signature.Params {
		copy(params[param.Offset:][:param.Size], bin.LittleEndian.AppendUint64(nil, args[i]))
	}
	return k, &Launch{
		Grid: [3]int{grid, 1, 1}, Block: [3]int{block, 1, 1}, Params: params, Memory: d,
		Checked: true, Footprint: true, StepLimit: 1 << 24,
	}
}

const header = ".version 8.8\n.target sm_90\n.address_size 64\n"

// kernelText makes a kernel k of a body, which starts on line bodyLine. The body
// has its one parameter in %out and the thread's index in %t.
func kernelText(body string) string {
	return header + `.entry k(.param .u64 out) {
		.reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %t, %r<8>; .reg .b64 %out, %d<8>;
		ld.param.u64 %out, [out]; mov.u32 %t, %tid.x;
` + body + "\n}\n"
}

const bodyLine = 7

func faultOf(t testing.TB, err error) *Fault {
	t.Helper()
	var f *Fault
	require.ErrorAs(t, err, &f)
	return f
}
