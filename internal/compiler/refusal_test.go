package compiler_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/compiler"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func diagnose(t *testing.T, p *compiler.Package, opts compiler.Options) ([]*compiler.Kernel, compiler.Diagnostics) {
	kernels, err := p.Compile(opts)
	var ds compiler.Diagnostics
	require.ErrorAs(t, err, &ds)
	return kernels, ds
}

// One run must give a diagnostic for each "want" comment, and no other in the package's files.
func TestDiagnostics(t *testing.T) {
	for name, compiled := range map[string][]string{"refused": {"Fine"}, "misused": {"ConstrainedInt"}} {
		t.Run(name, func(t *testing.T) {
			p := testPackages()[name]
			kernels, ds := diagnose(t, p, compiler.Options{})
			var names []string
			for _, k := range kernels {
				names = append(names, k.Name)
			}
			assert.Equal(t, compiled, names)

			wanted := map[string]string{}
			for _, file := range Must(filepath.Glob(filepath.Join(p.Dir, "*.go"))) {
				for i, line := range strings.Split(string(Must(os.ReadFile(file))), "\n") {
					if _, want, ok := strings.Cut(line, " // want "); ok {
						wanted[fmt.Sprintf("%s:%d", file, i+1)] = want
					}
				}
			}
			for _, d := range ds {
				at := fmt.Sprintf("%s:%d", d.Pos.Filename, d.Pos.Line)
				if want, ok := wanted[at]; ok {
					assert.Contains(t, strings.Split(d.Message, " // want")[0], want, at)
					delete(wanted, at)
				} else if filepath.Dir(d.Pos.Filename) == p.Dir {
					t.Errorf("unexpected: %v", d)
				}
			}
			assert.Empty(t, wanted, "not reported")
		})
	}
}

func only(names ...string) compiler.Options {
	return compiler.Options{Only: func(name string) bool { return slices.Contains(names, name) }}
}

func TestRefusalShowsTheCallsAndAdvice(t *testing.T) {
	p := testPackages()["refused"]
	_, ds := diagnose(t, p, only("Deep"))
	assert.Equal(t, `refused.go:50:19: append needs the heap
	refused.go:45:42: refused.deep calls refused.middle
	refused.go:47:39: refused.middle calls refused.bottom
	Slice an array that is large enough: s = s[:len(s)+1], and then set the last element.`,
		strings.ReplaceAll(ds.Error(), p.Dir+string(filepath.Separator), ""))
}

func TestRefusalInALibraryIsListedOnceForEachCall(t *testing.T) {
	for kernel, callee := range map[string]string{"Library": "strconv.Quote", "SendsPointer": "gpu.Shuffle"} {
		_, ds := diagnose(t, testPackages()["refused"], only(kernel))
		require.Len(t, ds, 1)
		assert.Equal(t, callee, ds[0].Chain[0].Callee)
	}
}

func TestBadOptions(t *testing.T) {
	p := testPackages()["kernels"]
	assert.ErrorContains(t, Err(p.Compile(compiler.Options{Arch: 35})), "sm_35")
	assert.ErrorContains(t, Err(p.Compile(compiler.Options{Disable: []string{"everything"}})), `"everything" is not a pass`)
}
