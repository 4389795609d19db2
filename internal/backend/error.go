package backend

import (
	"fmt"
	"strings"
	"sync"

	"github.com/purecuda/purecuda/internal/base/callsite"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// The CUDA codes that the host back end gives too, or that core looks for.
const (
	InvalidValue      = 1
	OutOfMemory       = 2
	InvalidPTX        = 218
	UnsupportedPTX    = 222
	InvalidHandle     = 400
	NotFound          = 500
	IllegalAddress    = 700
	LaunchTimeout     = 702
	Assert            = 710
	MisalignedAddress = 716
	LaunchFailed      = 719
	NotSupported      = 801
	Unknown           = 999
)

// An Error is a failure that a device's driver reported.
type Error struct {
	Call   string // the driver function that failed, such as "cuLaunchKernel"; empty on the CPU and the emulator
	Code   int    // the CUresult
	Name   string // the name of Code, such as "CUDA_ERROR_OUT_OF_MEMORY"
	Detail string // the cause and the remedy, as far as they are known
	Log    string // the log of the JIT compiler or linker
}

// Error returns one line, with the first line of the log. Format with %+v for all of the log.
func (e *Error) Error() string {
	first, rest, _ := strings.Cut(e.Log, "\n")
	if rest != "" {
		first += fmt.Sprintf(" (and %d more lines, shown by %%+v)", strings.Count(rest, "\n")+1)
	}
	return join(e.head(), first)
}

func (e *Error) head() string { return join(e.Call, fmt.Sprintf("%s (%d)", e.Name, e.Code), e.Detail) }

func join(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, ": ")
}

// Format implements fmt.Formatter.
func (e *Error) Format(f fmt.State, verb rune) {
	if verb == 'v' && f.Flag('+') && e.Log != "" {
		fmt.Fprintf(f, "%s:\n%s", e.head(), e.Log)
		return
	}
	fmt.Fprintf(f, fmt.FormatString(f, verb), e.Error())
}

// Is matches the kind of error that the code stands for.
func (e *Error) Is(target error) bool { return target != nil && target == kindOf(e.Code) }

func kindOf(code int) error {
	switch code {
	case 1, 200, 218, 300, 302, 400, 500, 701, 712, 720, 912: // bad values, images, handles, names and launch sizes
		return errs.Argument
	case 2:
		return errs.OutOfMemory
	case 34: // the toolkit's stub
		return errs.NoDriver
	case 100, 101:
		return errs.NoDevice
	case 36, 209, 217, 221, 222, 223, 801, 900: // the driver, the device or a capture cannot do it
		return errs.Unsupported
	case 214, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911: // those after which cuda.h says to restart the process
		return errs.Fault
	}
	return nil
}

// Sticky remembers where a device's fault first showed.
type Sticky struct {
	once  sync.Once
	first string
}

// Explain adds to e, if it is a fault, that it will not go away and where it first showed.
func (s *Sticky) Explain(e *Error) *Error {
	if !e.Is(errs.Fault) {
		return e
	}
	s.once.Do(func() { s.first = callsite.Here().String() })
	told := *e
	told.Detail = fmt.Sprintf("%s; the fault is sticky: the device fails every call until the process restarts; "+
		"it comes from work enqueued before it first showed, in %s", e.Detail, s.first)
	return &told
}

// TooNew explains code UnsupportedPTX for a driver of the given CUDA version, such as 12020.
func TooNew(ptxVersion string, driverVersion int) string {
	major, minor := driverVersion/1000, driverVersion%1000/10
	isaMajor, isaMinor := MaxPTX(driverVersion)
	return fmt.Sprintf("the module is PTX ISA %s, but this driver (CUDA %d.%d) takes up to %d.%d; "+
		"update the driver, or compile with nvcc %[2]d.%[3]d or older", ptxVersion, major, minor, isaMajor, isaMinor)
}

// MaxPTX returns the newest PTX ISA that a driver of the given CUDA version compiles.
func MaxPTX(driverVersion int) (major, minor int) {
	major, minor = driverVersion/1000-4, driverVersion%1000/10
	if major == 8 && minor >= 6 { // CUDA 12.6 brought no new ISA
		minor--
	}
	return major, minor
}
