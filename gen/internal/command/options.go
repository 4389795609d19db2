package command

import (
	"errors"
	"flag"
	"fmt"
	"go/token"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/gen/internal/nvcc"
	"github.com/purecuda/purecuda/gen/internal/translate"
)

const usage = `Gen turns CUDA C++ into embedded PTX and Go functions that launch its kernels.

Usage:
  gen [flags] FILE.cu|FILE.ptx... [-- NVCC-OPTION...]

In a Go file, this line writes saxpy.ptx and saxpy_gen.go beside it:
  //go:generate go run github.com/purecuda/purecuda/gen saxpy.cu

Flags:
  -o PATH          write PATH.ptx and PATH_gen.go, or into PATH if it is a folder
                   or ends in a slash (default: the current folder)
  -pkg NAME        the Go package (default: the one already in that folder)
  -prefix WORD     start every Go name with WORD; a lower-case one unexports them
  -type CTYPE=IMPORTPATH.NAME
                   use your own Go type for a C++ one; leave out IMPORTPATH for a
                   type of the same package; may be repeated
  -half            use the types of package half for half and __nv_bfloat16, and
                   not uint16
  -arch ARCH       the oldest GPU to run on, such as sm_80 (default: sm_60, or the
                   oldest that nvcc supports)
  -I FOLDER        search FOLDER for includes; may be repeated
  -D NAME[=VALUE]  define a macro; may be repeated
  -nvcc PATH       the compiler (default: $NVCC, then $PATH, then $CUDA_HOME)
  -preload         also write a function, such as PreloadSaxpy, that loads the
                   kernels ahead of their first launch
  -ptx-only        write the PTX and no Go
  -check           write nothing; fail if an output is missing or out of date

What follows -- goes to nvcc, which runs in the source's folder: -- -lineinfo.
With -- -rdc=true, sources that use each other's functions or variables are linked.

Exit codes: 0 done, 1 failed, 2 bad usage, 3 -check found an output out of date.
`

// options are what the command line asks for.
type options struct {
	sources           []string
	output, pkg, nvcc string
	prefix            string
	types             []translate.Substitution
	compile           nvcc.Options
	ptxOnly, check    bool
	preload, half     bool
}

var archPattern = regexp.MustCompile(`^(?:sm_|compute_)?(\d{2,3}[a-z]?)$`)

func parseOptions(args []string) (*options, error) {
	o := &options{}
	if i := slices.Index(args, "--"); i >= 0 {
		args, o.compile.Extra = args[:i], args[i+1:]
	}
	flags := o.flagSet()
	// Package flag stops at the first file, and flags may follow it.
	for args = splitJoined(args); ; args = flags.Args()[1:] {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		if flags.NArg() == 0 {
			return o, o.validate()
		}
		o.sources = append(o.sources, flags.Arg(0))
	}
}

func (o *options) flagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("gen", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&o.output, "o", "", "")
	flags.StringVar(&o.pkg, "pkg", "", "")
	flags.StringVar(&o.prefix, "prefix", "", "")
	flags.StringVar(&o.nvcc, "nvcc", "", "")
	flags.BoolVar(&o.ptxOnly, "ptx-only", false, "")
	flags.BoolVar(&o.preload, "preload", false, "")
	flags.BoolVar(&o.half, "half", false, "")
	flags.BoolVar(&o.check, "check", false, "")
	flags.Func("I", "", appendTo(&o.compile.Includes))
	flags.Func("D", "", appendTo(&o.compile.Defines))
	flags.Func("arch", "", func(value string) error {
		m := archPattern.FindStringSubmatch(value)
		if m == nil {
			return errors.New("want a name such as sm_80 or compute_80")
		}
		o.compile.Arch = m[1]
		return nil
	})
	flags.Func("type", "", func(value string) error {
		s, err := translate.ParseSubstitution(value)
		o.types = append(o.types, s)
		return err
	})
	return flags
}

func appendTo(list *[]string) func(string) error {
	return func(value string) error {
		if value == "" {
			return errors.New("it is empty")
		}
		*list = append(*list, value)
		return nil
	}
}

// splitJoined lets -I and -D be written as compilers take them: -DN=4.
func splitJoined(args []string) []string {
	var out []string
	for _, arg := range args {
		if len(arg) > 2 && (arg[:2] == "-I" || arg[:2] == "-D") && arg[2] != '=' {
			out = append(out, arg[:2], arg[2:])
		} else {
			out = append(out, arg)
		}
	}
	return out
}

func (o *options) validate() error {
	switch {
	case len(o.sources) == 0:
		return errors.New("no .cu or .ptx file is given")
	case o.pkg != "" && (!token.IsIdentifier(o.pkg) || o.pkg == "_"):
		return fmt.Errorf("-pkg %q is not a package name", o.pkg)
	case o.prefix != "" && !token.IsIdentifier(o.prefix+"X"):
		return fmt.Errorf("-prefix %q cannot start a Go name", o.prefix)
	case o.preload && o.ptxOnly:
		return errors.New("-preload writes a Go function, and -ptx-only writes no Go")
	}
	writers := map[string]string{}
	for _, source := range o.sources {
		if !isPTX(source) && !strings.EqualFold(filepath.Ext(source), ".cu") {
			return fmt.Errorf("%s is neither a .cu nor a .ptx file", source)
		}
		if isPTX(source) && o.ptxOnly {
			return fmt.Errorf("-ptx-only has nothing to do: %s is PTX already", source)
		}
		stem := o.outputStem(source)
		if other, ok := writers[stem]; ok {
			return fmt.Errorf("%s and %s would both write %s.ptx", other, source, stem)
		}
		writers[stem] = source
	}
	return nil
}

func isPTX(source string) bool { return strings.EqualFold(filepath.Ext(source), ".ptx") }

var oddInFileName = regexp.MustCompile(`[^\pL\pN._-]+`)

// outputStem is the path of source's outputs, less ".ptx" and "_gen.go".
func (o *options) outputStem(source string) string {
	dir, name := o.output, strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
	if info, err := os.Stat(dir); dir != "" && !os.IsPathSeparator(dir[len(dir)-1]) && (err != nil || !info.IsDir()) {
		dir, name = filepath.Split(dir)
		for _, suffix := range []string{".ptx", ".go", "_gen"} {
			name = strings.TrimSuffix(name, suffix)
		}
	}
	// The go command skips or refuses files with other names.
	name = strings.TrimLeft(oddInFileName.ReplaceAllString(name, "_"), "._-")
	if name == "" {
		name = "kernels"
	}
	return filepath.Join(dir, name)
}
