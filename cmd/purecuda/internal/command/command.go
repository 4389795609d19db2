// Package command is the command line of purecuda.
package command

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
)

const usage = `Purecuda describes this machine's GPUs and measures the layout operations on them.

Usage:
  purecuda COMMAND [flags]

Commands:
  info      the driver and the devices, and what to do if there are none
  bench     time each operation against a plain copy, once its result is checked
  version   the version of this program

Run "purecuda COMMAND -h" for a command's flags.

Exit codes: 0 done, 1 failed, 2 bad usage or a bad cases file, 3 the device or
its driver cannot be used, 4 an operation gave a wrong result, 130 interrupted.
`

// The exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitNoDevice    = 3
	exitWrong       = 4
	exitInterrupted = 130
)

// An exitError is an error with an exit code of its own.
type exitError struct {
	code int
	error
}

func usageError(format string, args ...any) error {
	return exitError{exitUsage, fmt.Errorf(format, args...)}
}

// Streams are the standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

type command struct {
	usage string
	run   func(ctx context.Context, args []string, std Streams) error
}

var commands = map[string]command{
	"info":    {infoUsage, runInfo},
	"bench":   {benchUsage, runBench},
	"version": {versionUsage, runVersion},
}

// Run carries out a command line and returns the exit code.
func Run(ctx context.Context, args []string, std Streams) int {
	if len(args) == 0 {
		fmt.Fprint(std.Err, usage)
		return exitUsage
	}
	name, args := args[0], args[1:]
	switch name {
	case "-version", "--version":
		name = "version"
	case "help", "-h", "-help", "--help":
		if len(args) == 0 {
			fmt.Fprint(std.Out, usage)
			return 0
		}
		name, args = args[0], []string{"-h"}
	}
	cmd, ok := commands[name]
	if !ok {
		fmt.Fprintf(std.Err, "purecuda: %q is not a command; the commands are info, bench and version\n", name)
		return exitUsage
	}
	err := cmd.run(ctx, args, std)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(std.Out, cmd.usage)
		return 0
	}
	if err != nil {
		fmt.Fprintf(std.Err, "purecuda %s: %v\n", name, err)
	}
	return exitCode(err)
}

func exitCode(err error) int {
	var exit exitError
	switch {
	case err == nil:
		return 0
	case errors.As(err, &exit):
		return exit.code
	}
	return exitFailed
}

// parse reads the flags that define declares, and refuses anything after them.
func parse(args []string, define func(*flag.FlagSet)) (*flag.FlagSet, error) {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	define(flags)
	err := flags.Parse(args)
	if err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("%q is not a flag", flags.Arg(0))
	}
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		err = usageError("%w; -h lists the flags", err)
	}
	return flags, err
}
