// Package nvlib finds, loads and checks the NVIDIA libraries that a program may
// have to do without, such as NVRTC and NCCL.
//
// A binding declares a dl.Library for the file, whose candidates come from
// [InToolkit] or [InPython], its functions as dl.Proc values, and a [Library] that
// says what the file must offer.
package nvlib

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/sys/dl"
)

// Version is a library's own version number. A later version is a larger number.
type Version interface {
	cmp.Ordered
	fmt.Stringer
}

// A Library is an optional library. It is loaded and checked once, on first use.
type Library[V Version] struct {
	File *dl.Library
	// NotFound is the error to match when there is nothing to load.
	NotFound error
	// Install tells the user where to get the library, as in "it comes with the CUDA toolkit".
	Install string

	// ReadVersion asks the loaded file for its version, which must be Oldest or later.
	ReadVersion func() (V, error)
	Oldest      V
	// Init, if set, runs once the version has been accepted.
	Init func(V) error
	// Required lists the functions that every accepted version has.
	Required []*dl.Proc

	opening, checking sync.Once
	version           V
	openErr, checkErr error
}

// Version loads the library and returns its version. The error matches NotFound if
// the library is absent, and errs.Unsupported if it is too old.
func (l *Library[V]) Version() (V, error) {
	l.opening.Do(func() {
		if v, err := l.open(); err != nil {
			l.openErr = err
		} else {
			l.version = v
		}
	})
	return l.version, l.openErr
}

// Load is Version for a caller that goes on to use the library. It also refuses one that
// lacks a required function, which would otherwise show only halfway through some work.
func (l *Library[V]) Load() (V, error) {
	v, err := l.Version()
	if err != nil {
		return v, err
	}
	l.checking.Do(func() { l.checkErr = l.checkSymbols() })
	return v, l.checkErr
}

func (l *Library[V]) open() (v V, err error) {
	switch err := l.File.Load(); {
	case err == nil:
	case !dl.Supported: // installing it would not help
		return v, errs.New(l.NotFound, "%v", err)
	case errors.Is(err, dl.ErrNotFound):
		return v, errs.New(l.NotFound, "%v; %s", err, l.Install)
	default:
		return v, err
	}
	if v, err = l.ReadVersion(); err != nil {
		return v, err
	}
	if v < l.Oldest {
		return v, errs.New(errs.Unsupported, "%s is %s %v, but %v or later is needed", l.File.Path(), l.File.Name, v, l.Oldest)
	}
	if l.Init != nil {
		err = l.Init(v)
	}
	return v, err
}

func (l *Library[V]) checkSymbols() error {
	var missing []string
	for _, p := range l.Required {
		if !l.File.Has(p.Name) {
			missing = append(missing, p.Name)
		}
	}
	if len(missing) > 0 {
		return errs.New(errs.Unsupported, "%s says that it is %s %v, but lacks %s", l.File.Path(), l.File.Name, l.version, strings.Join(missing, ", "))
	}
	return nil
}
