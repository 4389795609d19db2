package command

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/token"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/gen/internal/ptxinfo"
	"github.com/purecuda/purecuda/gen/internal/translate"
	"github.com/purecuda/purecuda/internal/bindgen"
)

// generate returns what source's outputs should hold.
func generate(ctx context.Context, opts *options, source string, warnings io.Writer) ([]bindgen.Output, error) {
	text, err := os.ReadFile(source)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(text, []byte("\xFF\xFE")) || bytes.HasPrefix(text, []byte("\xFE\xFF")) {
		return nil, errors.New("it is UTF-16: save it as UTF-8")
	}
	var unit *cxx.Unit
	if isPTX(source) {
		unit, err = ptxinfo.Unit(filepath.Base(source), text)
	} else {
		text, unit, err = compile(ctx, opts, source, warnings)
	}
	if err != nil {
		return nil, err
	}
	stem := opts.outputStem(source)
	files := []bindgen.Output{{Path: stem + ".ptx", Data: text}}
	if opts.ptxOnly {
		return files, nil
	}
	goFile, err := launchers(opts, source, stem, unit, warnings)
	return append(files, goFile), err
}

func launchers(opts *options, source, stem string, unit *cxx.Unit, warnings io.Writer) (bindgen.Output, error) {
	path := stem + "_gen.go"
	pkg, err := bindgen.ReadPackage(translate.Generator, path)
	if err != nil {
		return bindgen.Output{}, err
	}
	pkg.Name = cmp.Or(opts.pkg, pkg.Name, newPackageName(filepath.Dir(path)))
	text, unused, err := translate.Go(unit, translate.Config{
		Source: filepath.Base(source), Stem: filepath.Base(stem), Package: pkg,
		Prefix: opts.prefix, Types: opts.types, Preload: opts.preload,
	})
	for _, s := range unused {
		problem := fmt.Errorf("-type %s: no parameter or variable has that type", s.CType)
		if len(opts.sources) == 1 {
			return bindgen.Output{}, problem
		}
		fmt.Fprintf(warnings, "gen: %s: warning: %v\n", source, problem)
	}
	return bindgen.Output{Path: path, Data: text}, err
}

// newPackageName names the package in a folder that has no Go file but tests.
func newPackageName(dir string) string {
	if name := os.Getenv("GOPACKAGE"); name != "" && dir == "." {
		return strings.TrimSuffix(name, "_test")
	}
	dir, _ = filepath.Abs(dir)
	if name := strings.ToLower(bindgen.Unexported(filepath.Base(dir))); !token.IsKeyword(name) {
		return name
	}
	return "kernels"
}
