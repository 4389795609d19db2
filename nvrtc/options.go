package nvrtc

import (
	"regexp"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/ptx/include"
)

// An Option changes how [Compile] works.
type Option func(*config) error

type config struct {
	fileName string
	target   func(compiler) (target, error)
	headers  map[string]string
	names    []string
	flags    []string
}

func newConfig(opts []Option) (*config, error) {
	cfg := &config{
		fileName: "source.cu",
		target:   func(c compiler) (target, error) { return c.portable(), nil },
		headers:  map[string]string{include.Name: include.Header()},
	}
	for i, opt := range opts {
		if opt == nil {
			return nil, badArgument("option %d is nil", i)
		}
		if err := opt(cfg); err != nil {
			return nil, err
		}
	}
	return cfg, nil
}

// FileName sets the name that messages give the source. The default is source.cu.
func FileName(name string) Option {
	return func(cfg *config) error {
		cfg.fileName = name
		return checkWords("FileName", name)
	}
}

// Device compiles for a device: for its architecture, and in a form that its driver loads
// even if NVRTC is a later minor version. It replaces an earlier Device or [Arch].
func Device(dev *driver.Device) Option {
	return func(cfg *config) error {
		if dev == nil {
			return badArgument("Device: the device is nil")
		}
		p := dev.Properties()
		cfg.target = func(c compiler) (target, error) {
			if p.DriverVersion == 0 { // the CPU or an emulated GPU
				return c.portable(), nil
			}
			return c.targetFor(10*p.Major+p.Minor, version(p.DriverVersion))
		}
		return nil
	}
}

var archRE = regexp.MustCompile(`^(compute|sm)_\d+[a-z]?$`)

// Arch compiles for an architecture: one such as "compute_80" gives PTX, and one such as "sm_90a"
// a cubin. It replaces an earlier Arch or [Device].
func Arch(arch string) Option {
	return func(cfg *config) error {
		if !archRE.MatchString(arch) {
			return badArgument("Arch: %q is not of the form compute_80 or sm_80", arch)
		}
		cfg.target = func(compiler) (target, error) { return target{arch: arch}, nil }
		return nil
	}
}

// Define defines a macro, as "#define name value" would.
func Define(name, value string) Option {
	return func(cfg *config) error {
		cfg.flags = append(cfg.flags, "--define-macro="+name+"="+value)
		return checkWords("Define", name, name+"="+value)
	}
}

// Header makes text available to #include under name.
func Header(name, text string) Option {
	return func(cfg *config) (err error) {
		if err := checkWords("Header", name); err != nil {
			return err
		}
		cfg.headers[name], err = cleanSource(name, text)
		return err
	}
}

// IncludeDirs adds folders to those that #include searches.
func IncludeDirs(dirs ...string) Option {
	return func(cfg *config) error {
		for _, dir := range dirs {
			cfg.flags = append(cfg.flags, "--include-path="+dir)
		}
		return checkWords("IncludeDirs", dirs...)
	}
}

// Names lists C++ expressions for kernels or variables, such as "scale<float>" or "&math::table".
// Templates among them are instantiated, and [Program.Symbol] gives the name that each has in the module.
func Names(exprs ...string) Option {
	return func(cfg *config) error {
		cfg.names = append(cfg.names, exprs...)
		return checkWords("Names", exprs...)
	}
}

// Flags passes options to NVRTC, one in each string, such as "--use_fast_math" or "--std=c++20".
func Flags(flags ...string) Option {
	return func(cfg *config) error {
		for _, flag := range flags {
			if hasFlag([]string{flag}, "-arch", "--gpu-architecture") {
				return badArgument("Flags: %q: set the target with Arch or Device", flag)
			}
		}
		cfg.flags = append(cfg.flags, flags...)
		return checkWords("Flags", flags...)
	}
}

// hasFlag reports whether flags has an option, under its short or its long name.
func hasFlag(flags []string, short, long string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool {
		name, _, _ := strings.Cut(strings.ReplaceAll(flag, " ", "="), "=")
		return name == short || name == long
	})
}

// checkWords refuses strings that NVRTC would misread.
func checkWords(option string, words ...string) error {
	for _, word := range words {
		if word == "" || strings.ContainsAny(word, "\x00\r\n") {
			return badArgument("%s: %q is empty, or has a NUL or a line break", option, word)
		}
	}
	return nil
}

func badArgument(format string, args ...any) error {
	return errs.New(driver.ErrArgument, format, args...)
}
