package command

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/purecuda/purecuda/internal/bindgen"
)

// changes are what brings outputs up to date.
type changes struct {
	write  []bindgen.Output
	remove []string
}

func (c *changes) isEmpty() bool { return len(c.write)+len(c.remove) == 0 }

// add compares a target's folder with the files that it should have.
func (c *changes) add(t *target, files []bindgen.Output) error {
	earlier, err := t.earlierOutput()
	if err != nil {
		return err
	}
	for _, f := range files {
		if i := slices.Index(earlier, f.Path); i >= 0 {
			earlier = slices.Delete(earlier, i, i+1)
		} else if _, err := os.Lstat(f.Path); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s was not written by goptx: move it, or choose another name with -o", f.Path)
		}
	}
	outdated, err := bindgen.Outdated(files)
	c.write, c.remove = append(c.write, outdated...), append(c.remove, earlier...)
	return err
}

// earlierOutput returns the files that an earlier run wrote. Reading the package has shown that its Go file is one.
func (t *target) earlierOutput() ([]string, error) {
	entries, err := os.ReadDir(t.dir)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		path := filepath.Join(t.dir, entry.Name())
		if path == t.goFile() {
			paths = append(paths, path)
		} else if filepath.Ext(path) == ".ptx" && !entry.IsDir() {
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			if bytes.HasPrefix(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte(t.ptxHeader())) {
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}

// apply removes files last, so that the package builds even if that fails.
func (c *changes) apply() error {
	if err := bindgen.WriteAll(c.write); err != nil {
		return err
	}
	var failures []error
	for _, path := range c.remove {
		failures = append(failures, os.Remove(path))
	}
	return errors.Join(failures...)
}
