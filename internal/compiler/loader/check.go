package loader

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"
)

// hostOnly lists the packages, with those below them, that need the heap, the runtime or the operating system throughout.
// Leaving out their function bodies saves most of the time of a load, and a call to one is refused where it is made.
var hostOnly = []string{
	"bufio", "context", "crypto/internal", "crypto/rand", "embed", "encoding/json", "flag", "fmt", "go", "io", "log", "math/big",
	"net", "os", "reflect", "regexp", "runtime", "syscall", "testing", "text", "vendor",
	"internal/poll", "internal/reflectlite", "internal/runtime", "internal/sync", "internal/syscall", "internal/godebug",
	"github.com/ebitengine/purego", "golang.org/x/sys",
	module + "/driver", module + "/devmem", module + "/views", module + "/ops", module + "/ptx", module + "/gpu/abi",
	module + "/internal/backend", module + "/internal/core", module + "/internal/ptx", module + "/internal/sys",
}

const module = "github.com/purecuda/purecuda"

func isHostOnly(p *packages.Package) bool {
	if p.PkgPath == "sync" {
		return true // but not sync/atomic
	}
	return slices.ContainsFunc(hostOnly, func(top string) bool {
		standard := !strings.Contains(top, ".")
		return (p.PkgPath == top || strings.HasPrefix(p.PkgPath, top+"/")) && (!standard || p.Module == nil)
	})
}

// checkAll parses and type-checks the packages side by side, each once its imports are done.
func checkAll(fset *token.FileSet, listed, roots []*packages.Package, cfg Config) map[*packages.Package]*Package {
	checked := map[*packages.Package]*Package{}
	done := map[*packages.Package]chan struct{}{}
	var all sync.WaitGroup
	for _, l := range listed {
		root := slices.Contains(roots, l)
		p := &Package{
			Dir: l.Dir, HostOnly: !root && isHostOnly(l), Editable: root || l.Module != nil && l.Module.Main && l.Module.Path != module,
			Ignored: l.IgnoredFiles, imports: map[string]*Package{},
		}
		var wait []chan struct{}
		for path, imported := range l.Imports {
			if checked[imported] != nil { // not so in an import cycle
				p.imports[path], wait = checked[imported], append(wait, done[imported])
			}
		}
		finished := make(chan struct{})
		checked[l], done[l] = p, finished
		all.Go(func() {
			defer close(finished)
			if l.PkgPath == "unsafe" {
				p.Types, p.HostOnly = types.Unsafe, true
				return
			}
			if len(l.GoFiles) == 0 {
				p.Types, p.HostOnly, p.failure = types.NewPackage(l.PkgPath, l.Name), true, errors.New("it has no Go files for kernels")
				if len(l.Errors) > 0 {
					p.failure = errors.New(l.Errors[0].Msg)
				}
				return
			}
			if root || cfg.Library != "" && strings.HasPrefix(l.PkgPath, cfg.Library+"/") {
				p.parse(fset, l.GoFiles, cfg.Overlay, cfg.Extend)
			} else {
				p.parse(fset, l.GoFiles, cfg.Overlay, nil)
			}
			if p.Editable {
				p.parseIgnored(fset, l.Name, cfg.Overlay)
			}
			for _, c := range wait {
				<-c
			}
			version := ""
			if l.Module != nil && l.Module.GoVersion != "" {
				version = "go" + l.Module.GoVersion
			}
			p.check(fset, l.PkgPath, version)
		})
	}
	all.Wait()
	return checked
}

func (p *Package) parse(fset *token.FileSet, names []string, overlay map[string][]byte, extend func(*ast.File) string) {
	mode := parser.SkipObjectResolution
	if p.Editable || extend != nil {
		mode |= parser.ParseComments
	}
	for _, name := range names {
		source, err := ReadFile(name, overlay)
		var file *ast.File
		if err == nil {
			file, err = parser.ParseFile(fset, name, source, mode)
		}
		if err == nil && extend != nil {
			if more := extend(file); more != "" {
				file, err = parser.ParseFile(fset, name, slices.Concat(source, []byte("\n"+more)), mode)
			}
		}
		if err != nil && p.Syntax == nil {
			p.Syntax = err
		}
		if file != nil {
			p.Files = append(p.Files, file)
		}
	}
}

// parseIgnored reads the files that only another build has, since they can write the package's variables on the host.
func (p *Package) parseIgnored(fset *token.FileSet, packageName string, overlay map[string][]byte) {
	for _, name := range p.Ignored {
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		if source, err := ReadFile(name, overlay); err == nil {
			if file, err := parser.ParseFile(fset, name, source, parser.SkipObjectResolution); err == nil && file.Name.Name == packageName {
				p.BrokenCode = append(p.BrokenCode, file)
			}
		}
	}
}

// ReadFile returns the contents of a file, or what overlay has in their place.
func ReadFile(name string, overlay map[string][]byte) ([]byte, error) {
	if source, ok := overlay[name]; ok {
		return source, nil
	}
	return os.ReadFile(name)
}

func (p *Package) check(fset *token.FileSet, path, version string) {
	if !p.HostOnly {
		p.Info = &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			Implicits: map[ast.Node]types.Object{}, Instances: map[*ast.Ident]types.Instance{}, Scopes: map[ast.Node]*types.Scope{},
			Selections: map[*ast.SelectorExpr]*types.Selection{}, FileVersions: map[*ast.File]string{},
		}
	}
	cfg := types.Config{
		Importer: (*importer)(p), Sizes: Sizes, GoVersion: version, IgnoreFuncBodies: p.HostOnly,
		Error: func(err error) {
			// A message that starts with a tab only adds a position to the one before.
			if e := (types.Error{}); errors.As(err, &e) && !strings.HasPrefix(e.Msg, "\t") {
				p.errs = append(p.errs, e)
			}
		},
	}
	p.Types, _ = cfg.Check(path, fset, p.Files, p.Info) // the errors have gone to cfg.Error
	p.suspect = len(p.errs) > 0 || p.Syntax != nil
	for _, imported := range p.imports {
		p.suspect = p.suspect || imported.suspect
	}
	if p.HostOnly {
		p.Files = nil
	}
	for _, file := range p.Files {
		dropUnevaluated(file, p.Info)
	}
}

type importer Package

func (p *importer) Import(path string) (*types.Package, error) {
	imported := p.imports[path]
	if imported == nil {
		return nil, fmt.Errorf("package %s is not available to kernels", path)
	}
	return imported.Types, imported.failure
}
