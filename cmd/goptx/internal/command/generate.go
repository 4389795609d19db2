package command

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/cmd/goptx/internal/launchers"
	"github.com/purecuda/purecuda/internal/bindgen"
	"github.com/purecuda/purecuda/internal/compiler"
)

// A target is one package to generate for.
type target struct {
	*options
	dir string
}

func goFileName(stem string) string { return stem + "_gen.go" }

func (t *target) goFile() string { return filepath.Join(t.dir, goFileName(t.stem)) }

// ptxHeader is the first line of the target's PTX files, by which they are known later.
func (t *target) ptxHeader() string {
	return bindgen.Header(launchers.Generator, "a kernel of "+goFileName(t.stem))
}

// generate returns what the target's outputs should hold. It prints the dumps and reports that were asked for.
func (t *target) generate(stdout io.Writer) ([]bindgen.Output, error) {
	pkg, err := bindgen.ReadPackage(launchers.Generator, t.goFile())
	if err != nil {
		return nil, err
	}
	loaded, err := t.load()
	if err != nil {
		return nil, err
	}
	kernels, err := loaded.Compile(compiler.Options{Arch: t.arch, DumpIR: t.dumpIR})
	t.print(stdout, kernels)
	if err != nil {
		return nil, err
	}
	if len(kernels) == 0 && len(loaded.Operators) == 0 {
		return nil, t.checkEmpty(loaded)
	}
	pkg.Name, pkg.ImportPath = loaded.Types.Name(), loaded.Types.Path()
	constraint, err := buildConstraint(kernels)
	if err != nil {
		return nil, err
	}

	mayStandIn := func(name string) {
		if constraint != "" && loaded.Types.Scope().Lookup(name) == nil {
			delete(pkg.Declared, name) // a file for other builds may stand in for what is generated
		}
	}
	for _, op := range loaded.Operators {
		mayStandIn(op.Name)
	}
	var files []bindgen.Output
	var named []launchers.Kernel
	stems := bindgen.Scope{}
	for _, k := range kernels {
		mayStandIn(k.Name)
		stem := stems.Claim(t.stem + "_" + fileWords(k.Name))
		named = append(named, launchers.Kernel{Kernel: k, Stem: stem})
		files = append(files, bindgen.Output{Path: filepath.Join(t.dir, stem+".ptx"), Data: []byte(t.ptxHeader() + "\n" + k.PTX)})
	}
	source, err := launchers.Write(launchers.Config{Package: pkg, Constraint: constraint, Preload: t.preload}, named, loaded.Operators)
	return append(files, bindgen.Output{Path: t.goFile(), Data: source}), err
}

// load reads the package without the earlier output, which may no longer suit it.
func (t *target) load() (*compiler.Package, error) {
	cfg := compiler.LoadConfig{Dir: t.dir, Tags: t.tags, Algorithms: t.mayHaveOperators()}
	if _, err := os.Stat(t.goFile()); err == nil {
		cfg.Overlay = map[string][]byte{t.goFile(): []byte("//go:build ignore\n\npackage ignored\n")}
	}
	return compiler.Load(cfg)
}

// mayHaveOperators spares all other packages the time of loading package algo.
func (t *target) mayHaveOperators() bool {
	entries, _ := os.ReadDir(t.dir) // the load will report an error
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		if filepath.Ext(entry.Name()) != ".go" {
			return false
		}
		text, _ := os.ReadFile(filepath.Join(t.dir, entry.Name()))
		return operatorDirective.Match(text)
	})
}

var operatorDirective = regexp.MustCompile(`(?m)^\s*//purecuda:operator\b`)

// checkEmpty refuses a package that has no directive and never had, which is more likely a mistake than meant.
func (t *target) checkEmpty(loaded *compiler.Package) error {
	if _, err := os.Stat(t.goFile()); err == nil {
		return nil
	}
	return fmt.Errorf("package %s has no kernel: put a line such as //purecuda:for i above a function", loaded.Types.Path())
}

var notInFileName = regexp.MustCompile(`[^a-z0-9_]`)

// fileWords returns name as a part of a file's name that every file system keeps as it is: box_blur for BoxBlur.
func fileWords(name string) string {
	return notInFileName.ReplaceAllString(strings.ToLower(strings.Join(bindgen.Words(name), "_")), "x")
}

func (t *target) print(stdout io.Writer, kernels []*compiler.Kernel) {
	for _, k := range kernels {
		if t.dumpIR {
			fmt.Fprintln(stdout, k.IR)
		}
		if !t.report {
			continue
		}
		if len(k.Report) == 0 {
			fmt.Fprintf(stdout, "%s: %s: no bounds checks and no local memory\n", shorten(k.Pos.String()), k.Name)
		}
		for _, r := range k.Report {
			fmt.Fprintf(stdout, "%s: %s: %s\n", shorten(r.Pos.String()), k.Name, r.Text)
		}
	}
}
