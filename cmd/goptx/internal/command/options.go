package command

import (
	"errors"
	"flag"
	"io"
	"regexp"
	"strconv"
	"strings"
)

const usage = `Goptx compiles a package's marked functions to PTX, and writes Go functions that launch them.

Usage:
  go tool goptx [flags] [PACKAGE...]

The default is the package in the current folder, so this line serves in a Go file:
  //go:generate go tool goptx

It writes goptx_gen.go and a goptx_NAME.ptx for each kernel, and removes those that are no longer needed.
If anything is refused, it changes no file.

Flags:
  -arch ARCH   the oldest GPU to run on, such as sm_80 (default sm_60)
  -tags LIST   build tags, separated by commas, besides purego and goptx
  -o NAME      write NAME_gen.go and NAME_*.ptx (default goptx)
  -preload     also write a function Preload, which loads the kernels ahead of their first launch
  -check       write nothing; fail if an output is missing, out of date or no longer needed
  -report      print the bounds checks and the local memory that remain, by Go line
  -ir          print each kernel's intermediate representation, before and after the passes

Exit codes: 0 done, 1 failed, 2 bad usage, 3 -check found an output out of date.
`

// options are what the command line asks for.
type options struct {
	patterns, tags                 []string
	arch                           int
	stem                           string
	preload, check, report, dumpIR bool
}

var (
	archPattern = regexp.MustCompile(`^(?:sm_|compute_)?(\d{2,3})$`)
	stemPattern = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_]*$`)
)

func parseOptions(args []string) (*options, error) {
	o := &options{stem: "goptx"}
	flags := o.flagSet()
	// Package flag stops at the first package, and flags may follow it.
	for ; ; args = flags.Args()[1:] {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		if flags.NArg() == 0 {
			return o, nil
		}
		if strings.HasSuffix(flags.Arg(0), ".go") {
			return nil, errors.New(flags.Arg(0) + " is a file: name its package, such as .")
		}
		o.patterns = append(o.patterns, flags.Arg(0))
	}
}

func (o *options) flagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("goptx", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&o.preload, "preload", false, "")
	flags.BoolVar(&o.check, "check", false, "")
	flags.BoolVar(&o.report, "report", false, "")
	flags.BoolVar(&o.dumpIR, "ir", false, "")
	flags.Func("tags", "", func(value string) error {
		o.tags = append(o.tags, strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })...)
		return nil
	})
	flags.Func("o", "", func(value string) error {
		if o.stem = value; !stemPattern.MatchString(value) {
			return errors.New("want a name of letters, digits and underscores; the files go in the package's folder")
		}
		return nil
	})
	flags.Func("arch", "", func(value string) error {
		if m := archPattern.FindStringSubmatch(value); m != nil {
			o.arch, _ = strconv.Atoi(m[1]) // it is digits
		}
		if o.arch < 60 {
			return errors.New("want a name such as sm_80, from sm_60 on")
		}
		return nil
	})
	return flags
}
