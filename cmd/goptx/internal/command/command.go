// Package command is the goptx command: its flags, its steps and its files.
package command

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/purecuda/purecuda/internal/compiler"
)

// The exit codes.
const (
	exitOK = iota
	exitFailed
	exitUsage
	exitStale
)

// Run runs the command and returns its exit code.
func Run(args []string, stdout, stderr io.Writer) int {
	opts, err := parseOptions(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(stdout, usage)
		return exitOK
	}
	if err != nil {
		fmt.Fprintf(stderr, "goptx: %v\nRun goptx -h for help.\n", err)
		return exitUsage
	}
	changes, err := plan(opts, stdout)
	if err == nil && !opts.check {
		err = changes.apply()
	}
	if err != nil {
		printError(stderr, err)
		return exitFailed
	}
	if !opts.check || changes.isEmpty() {
		return exitOK
	}
	for _, f := range changes.write {
		fmt.Fprintf(stderr, "goptx: %s is missing or out of date: run go generate\n", shorten(f.Path))
	}
	for _, path := range changes.remove {
		fmt.Fprintf(stderr, "goptx: %s is no longer needed: run go generate\n", shorten(path))
	}
	return exitStale
}

// plan returns what would bring the outputs of all packages up to date. It goes on after an error, to list them all.
func plan(opts *options, stdout io.Writer) (*changes, error) {
	dirs, err := findPackages(opts)
	if err != nil {
		return nil, err
	}
	all := new(changes)
	var failures []error
	for _, dir := range dirs {
		t := &target{options: opts, dir: dir}
		files, err := t.generate(stdout)
		if err == nil {
			err = all.add(t, files)
		}
		failures = append(failures, err)
	}
	return all, errors.Join(failures...)
}

// printError leaves diagnostics as file:line:column: message, which editors follow.
func printError(stderr io.Writer, err error) {
	var diagnostics compiler.Diagnostics
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			printError(stderr, err)
		}
	} else if errors.As(err, &diagnostics) {
		fmt.Fprintln(stderr, shorten(err.Error()))
	} else {
		fmt.Fprintf(stderr, "goptx: %s\n", shorten(err.Error()))
	}
}

// shorten makes the paths in text relative, if they are in the current folder.
func shorten(text string) string {
	dir, err := os.Getwd()
	if err != nil || filepath.Dir(dir) == dir {
		return text
	}
	return strings.ReplaceAll(text, dir+string(filepath.Separator), "."+string(filepath.Separator))
}
