package translate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/gen/internal/naming"
	"github.com/purecuda/purecuda/internal/bindgen"
)

// launcherNames claims a name for each kernel. Overloads are told apart by the
// types of the parameters in which they differ.
func (tr *translator) launcherNames(kernels []cxx.Kernel) ([]string, error) {
	overloads := map[string][]cxx.Kernel{}
	for _, k := range kernels {
		name := naming.Function(k.Name)
		overloads[name] = append(overloads[name], k)
	}
	var names []string
	for _, k := range kernels {
		words := naming.Function(k.Name)
		others := overloads[words]
		for i, p := range k.Params {
			word := paramWord(p)
			if slices.ContainsFunc(others, func(o cxx.Kernel) bool { return i >= len(o.Params) || paramWord(o.Params[i]) != word }) {
				words += " " + word
			}
		}
		name, err := tr.claimFunction(tr.Prefix + bindgen.Exported(words))
		if err != nil {
			return nil, fmt.Errorf("kernel %s: %w", k.Name, err)
		}
		names = append(names, name)
	}
	return names, nil
}

// claimFunction claims a name that callers will use, and so refuses one that another file has.
func (tr *translator) claimFunction(name string) (string, error) {
	if other, ok := tr.Package.Declared[name]; ok {
		return "", fmt.Errorf("%s already declares %s; rename one of them, use -prefix, or delete that file if it is left over", other.File, name)
	}
	return tr.file.Names.Claim(name), nil
}

// paramWord is a parameter's type as part of a name: const float* is float32.
func paramWord(p cxx.Param) string {
	t := p.Type
	for t.Kind == cxx.Const || t.Kind == cxx.Pointer {
		t = t.Elem
	}
	return naming.TypeWords(strings.ReplaceAll(t.String(), "const ", ""))
}

// claimType names the Go type for a C++ one. If another generated file of the
// package has declared that same type, it is shared rather than declared again.
func (tr *translator) claimType(base string, decl cxx.Decl) (name string, shared bool) {
	candidates := []string{tr.Prefix + base, tr.Prefix + base + "Type"}
	stem := bindgen.Exported(tr.Stem)
	if other := tr.Package.Declared[candidates[0]]; other.TypeDoc != "" && !strings.HasPrefix(base, stem) {
		candidates[1] = tr.Prefix + stem + base
	}
	for _, name := range candidates {
		if strings.Contains(tr.Package.Declared[name].TypeDoc, " "+mirrors(decl)+".") {
			return name, true
		}
	}
	return tr.file.Names.Claim(candidates...), false
}

// mirrors is in the doc comment of each type, where claimType looks for it.
func mirrors(decl cxx.Decl) string { return "mirrors " + origin(decl) }
