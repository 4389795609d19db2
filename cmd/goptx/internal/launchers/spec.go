package launchers

import (
	"fmt"
	"strings"

	"github.com/purecuda/purecuda/internal/bindgen"
	"github.com/purecuda/purecuda/internal/compiler"
)

// writeSpec declares the abi.Kernel. Fields that are zero are left out.
func (w *kernelWriter) writeSpec(ptx string) {
	field := func(present bool, name string, value any) {
		if present {
			w.Decls.Linef("%s: %v,", name, value)
		}
	}
	w.Decls.Linef("var %s = &%s{PTX: &%s, Spec: %s{", w.spec, w.abi("Kernel"), ptx, w.abi("Spec"))
	field(true, "Name", fmt.Sprintf("%q", w.Name))
	field(len(w.Indices) > 0, "Indices", len(w.Indices))
	field(true, "Entry", fmt.Sprintf("%q", w.Entry.Name))
	field(w.Small.Name != "", "SmallEntry", fmt.Sprintf("%q", w.Small.Name))
	field(w.Small.Name != "", "SmallWords", w.smallWords())
	field(w.Block != [3]int{}, "Block", fmt.Sprintf("%#v", w.Block))
	field(w.MaxBlock > 0, "MaxBlock", w.MaxBlock)
	field(len(w.Indices) > 0, "PerThread", fmt.Sprintf("%#v", w.Entry.PerThread))
	field(w.SharedBytes > 0, "SharedBytes", w.SharedBytes)
	field(w.Synchronizes && w.Kind == compiler.KindKernel, "Synchronizes", true)
	field(w.Reduce != nil, "FinishEntry", fmt.Sprintf("%q", w.FinishEntry))
	field(w.Reduce != nil && w.Reduce.HasIdentity(), "HasIdentity", true)
	field(len(w.Sites) > 0, "Sites", w.sites())
	w.Decls.Linef("}}\n")
}

func (w *kernelWriter) smallWords() string {
	words := make([]string, len(w.Small.Words))
	for i, word := range w.Small.Words {
		words[i] = fmt.Sprintf("{%d, %d, %#x}", word[0], word[1], word[2])
	}
	return "[][3]int64{" + strings.Join(words, ", ") + "}"
}

func (w *kernelWriter) sites() string {
	var text bindgen.Text
	for _, site := range w.Sites {
		negative := ""
		if site.Negative != "" {
			negative = fmt.Sprintf(", Negative: %q", site.Negative)
		}
		text.Linef("{File: %q, Line: %d, Format: %q%s},", site.File, site.Line, site.Format, negative)
	}
	return "[]" + w.abi("Site") + "{\n" + text.String() + "}"
}
