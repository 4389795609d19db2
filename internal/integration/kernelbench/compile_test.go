package kernelbench

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/compiler"
	"github.com/purecuda/purecuda/internal/testing/launchspec"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

var (
	savedDir = flag.String("saved", "", "keep the compiled kernels in this folder, and use those that are there")
	variants = flag.String("variants", "checked,unchecked", "the builds to run; no-PASS is checked, with one pass left out")
)

// compiled is what a launcher knows of a kernel.
type compiled struct {
	PTX    string
	Spec   abi.Spec
	Report []string
}

var (
	checkedSource = sync.OnceValue(func() *compiler.Package {
		return Must(compiler.Load(compiler.LoadConfig{Pattern: "./testdata/kernels"}))
	})
	uncheckedSource = sync.OnceValue(func() *compiler.Package {
		overlay, directive := map[string][]byte{}, regexp.MustCompile(`(?m)^//purecuda:.*`)
		for _, file := range Must(filepath.Glob("testdata/kernels/*.go")) {
			overlay[Must(filepath.Abs(file))] = directive.ReplaceAll(Must(os.ReadFile(file)), []byte("$0 unchecked"))
		}
		return Must(compiler.Load(compiler.LoadConfig{Pattern: "./testdata/kernels", Overlay: overlay}))
	})
	builds = map[string]map[string]compiled{}
)

// build returns the kernels of one variant by name.
func build(tb testing.TB, variant string) map[string]compiled {
	if builds[variant] != nil {
		return builds[variant]
	}
	byName, file := map[string]compiled{}, filepath.Join(*savedDir, variant+".json")
	builds[variant] = byName
	if saved, err := os.ReadFile(file); *savedDir != "" && err == nil {
		require.NoError(tb, json.Unmarshal(saved, &byName))
		return byName
	}
	source, opts := checkedSource, compiler.Options{}
	if pass, ok := strings.CutPrefix(variant, "no-"); ok {
		opts.Disable = []string{pass}
	} else if variant == "unchecked" {
		source = uncheckedSource
	}
	kernels, err := source().Compile(opts)
	require.NoError(tb, err)
	for _, k := range kernels {
		c := compiled{PTX: k.PTX, Spec: launchspec.Of(k)}
		for _, remark := range k.Report {
			c.Report = append(c.Report, remark.Text)
		}
		byName[k.Name] = c
	}
	if *savedDir != "" {
		require.NoError(tb, os.WriteFile(file, Must(json.Marshal(byName)), 0o644))
	}
	return byName
}
