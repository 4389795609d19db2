package dl

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
)

var (
	// ErrNotFound means that no candidate exists, or that this build cannot load libraries.
	ErrNotFound = errors.New("library not found")
	// ErrNotLoaded is the result of a call into a library that has not been loaded.
	ErrNotLoaded = errors.New("library is not loaded")
	// ErrMissingSymbol is the result of a call that the loaded library does not export.
	ErrMissingSymbol = errors.New("library lacks the symbol")
)

// absentError is the loader's message for a file that does not exist.
type absentError string

func (e absentError) Error() string { return string(e) }

// attempt is one candidate that failed to load.
type attempt struct {
	name string
	err  error
}

func (a attempt) broken() bool {
	var absent absentError
	return !errors.As(a.err, &absent)
}

// searchError reports that every candidate failed.
type searchError struct {
	library, env string
	attempts     []attempt
}

func (e *searchError) Is(target error) bool {
	return target == ErrNotFound && !slices.ContainsFunc(e.attempts, attempt.broken)
}

func (e *searchError) Error() string {
	var names, faults []string
	for _, a := range e.attempts {
		names = append(names, a.name)
		if a.broken() {
			faults = append(faults, fmt.Sprintf("%s is there but does not load: %v", a.name, a.err))
		}
	}
	if len(faults) == 0 {
		faults = []string{ErrNotFound.Error()}
	}
	msg := fmt.Sprintf("%s: %s (tried %s", e.library, strings.Join(faults, "; "), strings.Join(names, ", "))
	if e.env != "" {
		msg += "; set $" + e.env + " to name the file"
	}
	return msg + ")"
}

// unsupported says why this build loads nothing.
func unsupported() string {
	switch platform := runtime.GOOS + "/" + runtime.GOARCH; platform {
	case "linux/amd64", "linux/arm64", "windows/amd64":
		return "built without CUDA support (-tags nocuda)"
	default:
		return "built without CUDA support (there is none for " + platform + ")"
	}
}
