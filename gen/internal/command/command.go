// Package command is the gen command: its flags, its steps and its files.
package command

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"

	"github.com/purecuda/purecuda/internal/bindgen"
)

// The exit codes.
const (
	exitOK = iota
	exitFailed
	exitUsage
	exitStale
)

// Run runs the command and returns its exit code.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	opts, err := parseOptions(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(stdout, usage)
		return exitOK
	}
	if err != nil {
		fmt.Fprintf(stderr, "gen: %v\nRun gen -h for help.\n", err)
		return exitUsage
	}
	code := exitOK
	for _, source := range opts.sources {
		stale, err := process(ctx, opts, source, stderr)
		if err != nil {
			fmt.Fprintf(stderr, "gen: %s: %v\n", source, err)
			return exitFailed
		}
		if opts.check {
			for _, f := range stale {
				fmt.Fprintf(stderr, "gen: %s: %s is missing or out of date: run go generate\n", source, f.Path)
				code = exitStale
			}
		}
	}
	return code
}

// process brings one source's outputs up to date, unless it is only to check
// them, and returns those that were not.
func process(ctx context.Context, opts *options, source string, warnings io.Writer) ([]bindgen.Output, error) {
	files, err := generate(ctx, opts, source, warnings)
	if err != nil {
		return nil, err
	}
	stale, err := bindgen.Outdated(files)
	if err != nil || opts.check {
		return stale, err
	}
	return stale, bindgen.WriteAll(stale)
}
