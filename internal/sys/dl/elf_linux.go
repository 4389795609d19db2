//go:build !nocuda && !android && (amd64 || arm64)

package dl

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

var errWrongArch = errors.New("built for another architecture")

// locate lists the existing files that the loader considers for name, in its order.
func locate(name string) []string {
	paths := []string{name}
	if !strings.Contains(name, "/") {
		paths = slices.Concat(
			within(filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), name),
			cached(name),
			within([]string{"/usr/lib/" + host().triplet, "/usr/lib64", "/usr/lib"}, name))
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular()
	})
}

func within(dirs []string, name string) []string {
	paths := make([]string, len(dirs))
	for i, dir := range dirs {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}

// cached lists the paths for name in ldconfig's cache, every format of which holds them as C strings.
func cached(name string) []string {
	cache, _ := os.ReadFile("/etc/ld.so.cache") // musl and Nix have none
	var paths []string
	for s := range strings.SplitSeq(string(cache), "\x00") {
		if strings.HasPrefix(s, "/") && filepath.Base(s) == name {
			paths = append(paths, s)
		}
	}
	return paths
}

type architecture struct {
	machine uint16 // ELF's e_machine
	triplet string // Debian's folder
}

func host() architecture {
	if runtime.GOARCH == "arm64" {
		return architecture{183, "aarch64-linux-gnu"}
	}
	return architecture{62, "x86_64-linux-gnu"}
}

// inspect finds the two faults that the loader handles badly: a file for another architecture, and a
// truncated one. It returns nil for any other fault, which the loader then reports.
//
// Package debug/elf cannot do this. It gives the program headers only if it can also read the section
// headers, which are at the end of the file and which the loader never reads: for every truncated file it
// returns a bare EOF, even for one that would load. It would also add 400 KB to every program.
func inspect(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	var header [64]byte
	if _, readErr := f.ReadAt(header[:], 0); err != nil || readErr != nil || string(header[:4]) != "\x7fELF" {
		return nil
	}

	le := binary.LittleEndian
	const class64, load = 2, 1
	if class, machine := header[4], le.Uint16(header[18:]); class != class64 || machine != host().machine {
		return fmt.Errorf("%s is %w than %s (ELF class %d, machine %d)", path, errWrongArch, runtime.GOARCH, class, machine)
	}
	table, count := int64(le.Uint64(header[32:])), int64(le.Uint16(header[56:]))
	var segment [56]byte
	for i := range count {
		if _, err := f.ReadAt(segment[:], table+i*int64(len(segment))); err != nil {
			return nil
		}
		end := le.Uint64(segment[8:]) + le.Uint64(segment[32:])
		if le.Uint32(segment[:]) == load && end > uint64(info.Size()) {
			return fmt.Errorf("%s is truncated: it has %d bytes and needs at least %d", path, info.Size(), end)
		}
	}
	return nil
}
