package command

import (
	"context"
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
)

const versionUsage = `Version prints the version of this program, the Go that built it, and the platform.

Usage:
  purecuda version
`

// build describes this program.
type build struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func thisBuild() build {
	b := build{"(devel)", runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		b.Version = info.Main.Version
	}
	return b
}

func (b build) String() string { return fmt.Sprintf("purecuda %s %s %s", b.Version, b.Go, b.Platform) }

func runVersion(_ context.Context, args []string, std Streams) error {
	if _, err := parse(args, func(*flag.FlagSet) {}); err != nil {
		return err
	}
	_, err := fmt.Fprintln(std.Out, thisBuild())
	return err
}
