// Package command is the gen command: its flags, its steps and its files.
package command

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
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
	j := &job{options: opts, log: stderr, unused: slices.Clone(opts.types)}
	if err := j.run(ctx); err != nil {
		fmt.Fprintf(stderr, "gen: %v\n", err)
		return exitFailed
	}
	if j.foundStale {
		return exitStale
	}
	return exitOK
}
