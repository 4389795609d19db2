package debuginfo

import (
	"debug/dwarf"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/gen/internal/comment"
	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
	"github.com/purecuda/purecuda/internal/ptx/syntax/demangle"
)

// libraries are the namespaces of headers that define kernels and variables
// merely by being included.
var libraries = []string{"cub", "thrust", "cuda", "cooperative_groups", "nv"}

// localOrSpecial matches the mangled names of what is local to a function, of virtual tables and type information, and of guards.
var localOrSpecial = regexp.MustCompile(`^_Z[ZTG]`)

// converter builds the model from entries.
type converter struct {
	entries map[dwarf.Offset]*Entry
	symbols map[string]*Entry
	types   map[dwarf.Offset]*cxx.Type
	sources map[string]*comment.Source
}

// Unit describes the kernels and variables in outline, in the order of their
// source. It reads their comments from the files that entries name. It fails if
// entries and outline disagree on a kernel's parameters.
func Unit(entries []*Entry, outline *syntax.Outline) (*cxx.Unit, error) {
	c := &converter{
		entries: map[dwarf.Offset]*Entry{},
		symbols: map[string]*Entry{},
		types:   map[dwarf.Offset]*cxx.Type{},
		sources: map[string]*comment.Source{},
	}
	c.index(entries)
	unit := &cxx.Unit{}
	for _, signature := range outline.Kernels {
		if inLibrary(signature.Name) {
			continue
		}
		kernel, err := c.kernel(signature)
		if err != nil {
			return nil, fmt.Errorf("kernel %s: %w; does the source depend on __CUDACC_DEBUG__?", demangle.Name(signature.Name), err)
		}
		unit.Kernels = append(unit.Kernels, kernel)
	}
	slices.SortStableFunc(unit.Kernels, func(a, b cxx.Kernel) int {
		if a.File != b.File {
			return strings.Compare(a.File, b.File)
		}
		return a.Line - b.Line
	})
	for _, v := range outline.Variables {
		if e := c.symbols[v.Name]; e != nil && (v.Space == "global" || v.Space == "const") && isUserVariable(e) {
			unit.Variables = append(unit.Variables, cxx.Variable{Decl: c.decl(e, demangle.Name(v.Name)), Symbol: v.Name, Type: c.typeAt(e.Type)})
		}
	}
	return unit, nil
}

func (c *converter) index(entries []*Entry) {
	for _, e := range entries {
		c.entries[e.ID] = e
		if e.Symbol != "" {
			c.symbols[e.Symbol] = e
		}
		c.index(e.Children)
	}
}

func inLibrary(symbol string) bool {
	outermost, _, nested := strings.Cut(demangle.Name(symbol), "::")
	return nested && slices.Contains(libraries, outermost)
}

// isUserVariable reports whether a variable is neither a function's own, nor the toolkit's,
// nor one that the compiler makes, such as a virtual table.
func isUserVariable(e *Entry) bool {
	_, err := os.Stat(filepath.Join(filepath.Dir(e.File), "cuda_runtime.h"))
	return err != nil && !localOrSpecial.MatchString(e.Symbol) && !inLibrary(e.Symbol)
}

func (c *converter) kernel(signature syntax.Signature) (cxx.Kernel, error) {
	e := c.symbols[signature.Name]
	if e == nil {
		return cxx.Kernel{}, fmt.Errorf("the debug build lacks %s", signature.Name)
	}
	// Only the symbol has the namespace, and only the entry has the names of
	// enumerators that are template arguments.
	name := e.Name
	if scope, _, _ := cxx.SplitName(demangle.Name(e.Symbol)); scope != "" {
		name = scope + "::" + name
	}
	kernel := cxx.Kernel{Decl: c.decl(e, name), Symbol: e.Symbol}
	for _, child := range e.Children {
		if child.Tag == dwarf.TagFormalParameter {
			kernel.Params = append(kernel.Params, cxx.Param{Name: child.Name, Type: c.typeAt(child.Type)})
		}
	}
	if len(kernel.Params) != len(signature.Params) {
		return kernel, fmt.Errorf("it has %d parameters in the PTX and %d in the debug build, where nvcc 13 leaves out a large one that is never used",
			len(signature.Params), len(kernel.Params))
	}
	for i, p := range kernel.Params {
		if want := signature.Params[i].Size; p.Type.Size != want && p.Type.Underlying().Kind != cxx.Unsupported {
			return kernel, fmt.Errorf("parameter %s has %d bytes in the PTX and %d in the debug build", p.Name, want, p.Type.Size)
		}
	}
	return kernel, nil
}

func (c *converter) decl(e *Entry, name string) cxx.Decl {
	_, base, _ := cxx.SplitName(name)
	return cxx.Decl{Name: name, File: baseName(e.File), Line: e.Line, Doc: c.source(e.File).Doc(e.Line, base)}
}

func baseName(file string) string { return path.Base(filepath.ToSlash(file)) }

// source returns a file's comments. One that cannot be read has none.
func (c *converter) source(file string) *comment.Source {
	if c.sources[file] == nil {
		text, _ := os.ReadFile(file)
		c.sources[file] = comment.Parse(string(text))
	}
	return c.sources[file]
}
