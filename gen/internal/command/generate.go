package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/token"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/gen/internal/linking"
	"github.com/purecuda/purecuda/gen/internal/translate"
	"github.com/purecuda/purecuda/internal/bindgen"
)

// A job is one run of the command.
type job struct {
	*options
	log        io.Writer
	unused     []translate.Substitution // by all the sources so far
	foundStale bool
}

func (j *job) run(ctx context.Context) error {
	var sources []*source
	for _, path := range j.sources {
		s, err := readSource(ctx, j.options, path, j.log)
		if err == nil && j.ptxOnly {
			err = j.write(s, s.ptxFile())
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		sources = append(sources, s)
	}
	if j.ptxOnly {
		return nil
	}
	modules, err := link(sources)
	if err != nil {
		return err
	}
	for _, module := range modules {
		if err := j.generate(module); err != nil {
			return err
		}
	}
	for _, s := range j.unused {
		fmt.Fprintf(j.log, "gen: warning: %v\n", errUnused(s))
	}
	return nil
}

func errUnused(s translate.Substitution) error {
	return fmt.Errorf("-type %s: no parameter or variable has that type", s.CType)
}

// link returns the sources of each module.
func link(sources []*source) ([][]*source, error) {
	objects := make([]linking.Object, len(sources))
	for i, s := range sources {
		var err error
		if objects[i], err = linking.Read(s.path, s.ptx); err != nil {
			return nil, fmt.Errorf("%s: %w", s.path, err)
		}
	}
	groups, err := linking.Groups(objects)
	modules := make([][]*source, len(groups))
	for m, group := range groups {
		for _, i := range group {
			modules[m] = append(modules[m], sources[i])
		}
	}
	return modules, err
}

// generate writes the outputs of a module's sources. The first that has a Go file embeds the PTX of all.
func (j *job) generate(module []*source) error {
	i := slices.IndexFunc(module, (*source).hasGoFile)
	if i < 0 {
		return fmt.Errorf("%s: %w", module[0].path, errNoKernel(module[0].path))
	}
	first, others := module[i], slices.Delete(slices.Clone(module), i, i+1)
	var linked []string
	var libraries []bindgen.Output
	for _, s := range others {
		if linked = append(linked, filepath.Base(s.stem)); !s.hasGoFile() {
			libraries = append(libraries, s.ptxFile())
		}
	}
	variable, err := j.writeLaunchers(first, translate.Config{Linked: linked}, libraries...)
	if err != nil {
		return fmt.Errorf("%s: %w", first.path, err)
	}
	for _, s := range others {
		if !s.hasGoFile() {
			continue
		}
		if _, err := j.writeLaunchers(s, translate.Config{Module: variable}); err != nil {
			return fmt.Errorf("%s: %w", s.path, err)
		}
	}
	return nil
}

func errNoKernel(path string) error {
	if isPTX(path) {
		return errors.New("it defines no kernel: there is no .entry")
	}
	return errors.New("it defines no kernel; a template needs an explicit instantiation, such as: template __global__ void fill<float>(float*);")
}

// writeLaunchers writes a source's PTX and Go file together with more, and returns the variable that holds its module.
func (j *job) writeLaunchers(s *source, cfg translate.Config, more ...bindgen.Output) (variable string, err error) {
	path := s.stem + "_gen.go"
	if cfg.Package, err = bindgen.ReadPackage(translate.Generator, path); err != nil {
		return "", err
	}
	cfg.Package.Name = cmp.Or(j.pkg, cfg.Package.Name, newPackageName(filepath.Dir(path)))
	cfg.Source, cfg.Stem = filepath.Base(s.path), filepath.Base(s.stem)
	cfg.Prefix, cfg.Types, cfg.Half, cfg.Preload = j.prefix, j.types, j.half, j.preload
	result, err := translate.Go(s.unit, cfg)
	if err != nil {
		return "", err
	}
	j.unused = slices.DeleteFunc(j.unused, func(t translate.Substitution) bool { return !slices.Contains(result.Unused, t) })
	if len(j.unused) > 0 && len(j.sources) == 1 {
		return "", errUnused(j.unused[0])
	}
	return result.Module, j.write(s, append(more, s.ptxFile(), bindgen.Output{Path: path, Data: result.Source})...)
}

// write brings outputs of s up to date, or with -check reports those that are not.
func (j *job) write(s *source, files ...bindgen.Output) error {
	stale, err := bindgen.Outdated(files)
	if err != nil {
		return err
	}
	if !j.check {
		return bindgen.WriteAll(stale)
	}
	for _, f := range stale {
		fmt.Fprintf(j.log, "gen: %s: %s is missing or out of date: run go generate\n", s.path, f.Path)
		j.foundStale = true
	}
	return nil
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
