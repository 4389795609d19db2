// Purecuda describes this machine's GPUs and measures the layout operations on them.
//
// Usage:
//
//	purecuda info [-json]
//	purecuda bench [-device NAME] [-cases FILE | -sweep N -seed S] [-run REGEXP] [-scale F] [-csv]
//	purecuda version
//
// Each command takes -h. docs/command.md describes them all.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/command"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	os.Exit(command.Run(ctx, os.Args[1:], command.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
