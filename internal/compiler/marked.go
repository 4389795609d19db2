package compiler

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/purecuda/purecuda/internal/compiler/loader"
)

// A marked function is one with a directive.
type marked struct {
	*directive
	decl *ast.FuncDecl
	pos  token.Pos // of its first directive
}

// findMarked returns the marked functions of a file, and reports each comment that was meant to mark one and does not.
func findMarked(file *ast.File, report func(pos token.Pos, advice, format string, args ...any)) (found []marked) {
	documents := map[*ast.CommentGroup]*ast.FuncDecl{}
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			documents[fn.Doc] = fn
		}
	}
	for _, group := range file.Comments {
		m := marked{decl: documents[group]}
		var lines []string
		for _, c := range group.List {
			if line, ok := strings.CutPrefix(c.Text, directivePrefix); ok {
				if lines = append(lines, line); len(lines) == 1 {
					m.pos = c.Pos()
				}
			} else if looksLikeDirective(c.Text) {
				report(c.Pos(), "A directive starts with exactly "+directivePrefix+", with no spaces.", "misspelt directive %s", c.Text)
			}
		}
		if len(lines) == 0 {
			continue
		}
		var err error
		switch m.directive, err = parseDirective(lines); {
		case err != nil:
			report(m.pos, "", "%v", err)
		case m.decl == nil:
			report(m.pos, "Put it in the comment of a function, with no blank line after it.", "this directive marks no function")
		case m.decl.Recv != nil:
			report(m.pos, "Mark a function that calls the method.", "a method cannot be marked")
		case m.decl.Name.Name == "_" || m.decl.Name.Name == "init":
			report(m.pos, "Give it a name of its own.", "a function named %s cannot be marked", m.decl.Name.Name)
		default:
			if err := m.checkTypeArguments(); err != nil {
				report(m.pos, "Write the instances as types=float32,int64, or with two type parameters as types=float32:int32,float64:int64.", "%v", err)
			} else {
				found = append(found, m)
			}
		}
	}
	return found
}

func (m marked) checkTypeArguments() error {
	name, want := m.decl.Name.Name, m.decl.Type.TypeParams.NumFields()
	switch {
	case m.operators && (want != 3 || len(m.types) > 0):
		return fmt.Errorf("%s has operators, which is for the kernels of package algo", name)
	case m.operators:
	case want == 0 && len(m.types) > 0:
		return fmt.Errorf("%s has types=, but is not generic", name)
	case want > 0 && len(m.types) == 0:
		return fmt.Errorf("%s is generic, and so needs types=", name)
	}
	for _, args := range m.types {
		if len(args) != want {
			return fmt.Errorf("%s has %d type parameters, but %s gives %d", name, want, strings.Join(args, ":"), len(args))
		}
		for _, arg := range args {
			if !isExpression(arg) {
				return fmt.Errorf("%s is not a type", arg)
			}
		}
	}
	return nil
}

// instances returns the type arguments of each instance. A function that is not generic has one instance, with none.
func (m marked) instances() [][]string {
	if len(m.types) == 0 {
		return [][]string{nil}
	}
	return m.types
}

// go/ssa makes an instance of a generic function only for code that names it. So before a file is type-checked,
// it is given a function for each expression in its directives, which returns the expression's value.
// That also leaves scopes and constraints to the type checker.

// references returns the expressions for an instance: the function, and the two ways to read its identity.
func (m marked) references(instance int) []string {
	args := ""
	if len(m.types) > 0 {
		args = "[" + strings.Join(m.types[instance], ", ") + "]"
	}
	refs := []string{m.decl.Name.Name + args}
	if m.identity != "" {
		refs = append(refs, m.identity, m.identity+args)
	}
	return refs
}

func (m marked) referenceName(instance, ref int) string {
	return fmt.Sprintf("_goptx_%s_%d_%d", m.decl.Name.Name, instance, ref)
}

func referenceSource(file *ast.File) string {
	var source strings.Builder
	for _, m := range findMarked(file, func(token.Pos, string, string, ...any) {}) {
		if m.operators {
			source.WriteString(m.holderSource())
			continue
		}
		for instance := range m.instances() {
			for i, ref := range m.references(instance) {
				fmt.Fprintf(&source, "func %s() interface{} { return %s }\n", m.referenceName(instance, i), ref)
			}
		}
	}
	return source.String()
}

// resolve returns the function that one of m's references names.
func (p *Package) resolve(m marked, instance, ref int) (*ssa.Function, error) {
	holder := p.source.SSA.Func(m.referenceName(instance, ref))
	if err, broken := p.source.Broken[holder.Object()]; broken {
		return nil, fmt.Errorf("%s", err.Msg)
	}
	if fn := returnedFunction(holder); fn != nil {
		return fn, nil
	}
	return nil, fmt.Errorf("%s is not a function", m.references(instance)[ref])
}

// returnedFunction returns the function that holder returns in an interface, or nil.
func returnedFunction(holder *ssa.Function) *ssa.Function {
	for _, instr := range holder.Blocks[0].Instrs {
		if boxed, ok := instr.(*ssa.MakeInterface); ok {
			if fn, ok := boxed.X.(*ssa.Function); ok {
				return fn
			}
		}
	}
	return nil
}

// isExpression reports whether text is one Go expression, and no more.
func isExpression(text string) bool {
	x, err := parser.ParseExpr(text)
	return err == nil && int(x.End()-x.Pos()) == len(text)
}

// checkOtherFiles reports the directives in files that a build or a test on some host has, but that kernels are loaded without.
func (p *Package) checkOtherFiles(cfg LoadConfig) {
	tests, _ := filepath.Glob(filepath.Join(escapeGlob.Replace(p.Dir), "*_test.go")) // the pattern is well formed
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(tests, p.source.Ignored...)))) {
		source, err := loader.ReadFile(name, cfg.Overlay)
		if err != nil || filepath.Ext(name) != ".go" || !strings.Contains(string(source), directivePrefix) || !builtOnSomeHost(name, source, cfg.Tags) {
			continue
		}
		file, _ := parser.ParseFile(p.Fset, name, source, parser.ParseComments|parser.SkipObjectResolution) // what does parse is enough
		for _, m := range findMarked(file, p.problem) {
			if slices.Contains(tests, name) {
				p.problem(m.pos, "Move the function to a file of the package itself.", "a function in a test file cannot be marked")
			} else {
				p.problem(m.pos, "Move the function to a file that every platform builds, with the tag purego and without cgo.",
					"kernels are loaded without this file, because of its name, its build constraint or cgo")
			}
		}
	}
}

var escapeGlob = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

func builtOnSomeHost(name string, source []byte, tags []string) bool {
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, arch := range []string{"amd64", "arm64"} {
			host := build.Context{
				GOOS: system, GOARCH: arch, Compiler: "gc", CgoEnabled: true, BuildTags: tags, ReleaseTags: build.Default.ReleaseTags,
				OpenFile: func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(string(source))), nil },
			}
			if match, err := host.MatchFile(filepath.Split(name)); match && err == nil {
				return true
			}
		}
	}
	return false
}
