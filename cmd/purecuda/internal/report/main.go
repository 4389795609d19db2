// Report turns the files that bench/run.sh writes into the tables and the charts of docs/performance.md.
//
// It rewrites what stands between the lines <!-- report: NAME --> and <!-- end -->, there, in the README, and in
// docs/command.md, whose lists of operations and algorithms come from packages optable and algotable.
// Run it from the repository's root:
//
//	go run ./cmd/purecuda/internal/report
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 {
		log.Fatal("report takes no arguments: it rewrites the generated tables of the docs and the README, and the charts")
	}
	files, err := render(".")
	if err != nil {
		log.Fatal(err)
	}
	for path, text := range files {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// render returns the new text of each file under root that shows results.
func render(root string) (map[string]string, error) {
	r, err := load(filepath.Join(root, "bench", "results"))
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for name, chart := range r.charts() {
		files[filepath.Join(root, "docs", "charts", name)] = chart.svg()
	}
	for _, name := range []string{"README.md", "docs/performance.md", "docs/command.md"} {
		path := filepath.Join(root, name)
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if files[path], err = fillIn(string(text), r.sections()); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return files, nil
}

var marked = regexp.MustCompile(`(?s)<!-- report: (\S+) -->\n.*?<!-- end -->`)

func fillIn(text string, sections map[string]string) (_ string, err error) {
	text = marked.ReplaceAllStringFunc(text, func(old string) string {
		name := marked.FindStringSubmatch(old)[1]
		section, ok := sections[name]
		if !ok {
			err = fmt.Errorf("the report has no section %q", name)
		}
		return fmt.Sprintf("<!-- report: %s -->\n%s<!-- end -->", name, section)
	})
	return text, err
}
