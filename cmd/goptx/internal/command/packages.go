package command

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// findPackages returns the folders of the packages to work on. Of those that a pattern with ... matches,
// it keeps the ones that have directives or earlier output.
func findPackages(opts *options) ([]string, error) {
	if len(opts.patterns) == 0 {
		dir, err := os.Getwd()
		return []string{dir}, err
	}
	cfg := &packages.Config{Mode: packages.NeedName | packages.NeedFiles, BuildFlags: []string{"-tags=" + strings.Join(opts.tags, ",")}}
	var dirs []string
	for _, pattern := range opts.patterns {
		found, err := packages.Load(cfg, pattern)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s matches no package", pattern)
		}
		for _, pkg := range found {
			switch {
			case pkg.Dir == "" && len(pkg.Errors) > 0:
				return nil, errors.New(pkg.Errors[0].Msg)
			case !strings.Contains(pattern, "..."), concerns(pkg, opts.stem):
				dirs = append(dirs, pkg.Dir)
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs), nil
}

// directive also matches those that the compiler will report as misspelt.
var directive = regexp.MustCompile(`(?mi)^\s*// ?purecuda:`)

func concerns(pkg *packages.Package, stem string) bool {
	return slices.ContainsFunc(slices.Concat(pkg.GoFiles, pkg.IgnoredFiles), func(path string) bool {
		text, err := os.ReadFile(path)
		return err != nil || filepath.Base(path) == goFileName(stem) || directive.Match(text)
	})
}
