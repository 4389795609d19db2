package bindgen

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Output is a file that a generator writes.
type Output struct {
	Path string
	Data []byte
}

// Outdated returns the files that differ from what is on disk. Line ends do not
// count, since Git on Windows changes them.
func Outdated(files []Output) ([]Output, error) {
	var stale []Output
	for _, f := range files {
		old, err := os.ReadFile(f.Path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if err != nil || !bytes.Equal(withLF(old), withLF(f.Data)) {
			stale = append(stale, f)
		}
	}
	return stale, nil
}

func withLF(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }

// WriteAll replaces all of the files or none: a launcher must never be left
// beside PTX that it was not made from.
func WriteAll(files []Output) error {
	var temps []string
	defer func() {
		for _, temp := range temps {
			_ = os.Remove(temp)
		}
	}()
	for _, f := range files {
		temp, err := stage(f)
		if err != nil {
			return err
		}
		temps = append(temps, temp)
	}
	var undo []func() error
	for i, f := range files {
		restore := snapshot(f.Path)
		if err := os.Rename(temps[i], f.Path); err != nil {
			for _, restore := range undo {
				err = errors.Join(err, restore())
			}
			return err
		}
		undo = append(undo, restore)
	}
	return nil
}

// stage writes f under a temporary name in its own folder, and returns that.
func stage(f Output) (string, error) {
	dir := filepath.Dir(f.Path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	temp, err := os.CreateTemp(dir, ".gen-*")
	if err != nil {
		return "", err
	}
	_, err = temp.Write(f.Data)
	if err = errors.Join(err, temp.Chmod(0o644), temp.Close()); err != nil {
		_ = os.Remove(temp.Name())
		return "", err
	}
	return temp.Name(), nil
}

// snapshot returns a function that puts path back as it is now.
func snapshot(path string) func() error {
	old, err := os.ReadFile(path)
	if err != nil {
		return func() error { return os.Remove(path) }
	}
	return func() error { return os.WriteFile(path, old, 0o644) }
}
