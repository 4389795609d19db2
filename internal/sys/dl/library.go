package dl

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
)

// A Library is a shared library that is loaded at most once and never unloaded.
type Library struct {
	// Name is what errors call the library.
	Name string
	// Env names a variable that, when set, gives the only file to try.
	Env string
	// Candidates lists what to try, best first: absolute paths, or bare names for the system's search.
	// The fallback, if any, is tried only if none of them exists, so that it never hides a broken one.
	Candidates func() (names []string, fallback string)
	// Probe is a symbol that tells this library from any other.
	Probe string

	once   sync.Once
	err    error
	loaded atomic.Pointer[image]
}

// image is a library in memory.
type image struct {
	handle uintptr
	path   string
}

// Load opens the library on the first call, and gives the same result on every later one.
// The error matches [ErrNotFound] only if there is nothing to load.
func (l *Library) Load() error {
	l.once.Do(func() {
		var img *image
		img, l.err = l.search()
		l.loaded.Store(img)
	})
	return l.err
}

// Path returns the file that was loaded, or "" if none was.
func (l *Library) Path() string {
	if img := l.loaded.Load(); img != nil {
		return img.path
	}
	return ""
}

// Has reports whether the library is loaded and exports the symbol.
func (l *Library) Has(symbol string) bool { return l.Symbol(symbol) != 0 }

// Symbol returns the address of a symbol of the library or of one that it depends on.
// It is 0 if there is none, or if the library is not loaded.
func (l *Library) Symbol(name string) uintptr {
	if img := l.loaded.Load(); img != nil {
		return lookup(img.handle, name)
	}
	return 0
}

func (l *Library) search() (*image, error) {
	if !Supported {
		return nil, fmt.Errorf("%s: %w: %s", l.Name, ErrNotFound, unsupported())
	}
	if path := os.Getenv(l.Env); path != "" {
		img, err := l.open(path)
		if err != nil {
			return nil, fmt.Errorf("%s: $%s is %s, which does not load: %w", l.Name, l.Env, path, err)
		}
		return img, nil
	}

	failure := &searchError{library: l.Name, env: l.Env}
	try := func(name string) *image {
		img, err := l.open(name)
		if err != nil {
			failure.attempts = append(failure.attempts, attempt{name, err})
		}
		return img
	}
	names, fallback := l.Candidates()
	for _, name := range names {
		if img := try(name); img != nil {
			return img, nil
		}
	}
	if fallback != "" && errors.Is(failure, ErrNotFound) {
		if img := try(fallback); img != nil {
			return img, nil
		}
	}
	return nil, failure
}

func (l *Library) open(name string) (*image, error) {
	img, err := open(name)
	if err != nil {
		return nil, err
	}
	if l.Probe != "" && lookup(img.handle, l.Probe) == 0 {
		return nil, fmt.Errorf("%s is some other library: it has no symbol %s", img.path, l.Probe)
	}
	return img, nil
}
