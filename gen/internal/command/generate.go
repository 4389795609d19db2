package command

import (
	"context"
	"errors"
	"fmt"
	"io"
)

func generate(ctx context.Context, opts *options, source string, warnings io.Writer) ([]file, error) {
	if !opts.ptxOnly {
		return nil, errors.New("only -ptx-only")
	}
	build, err := newBuild(ctx, opts, source)
	if err != nil {
		return nil, err
	}
	defer build.Close()
	text, log, err := build.PTX(ctx)
	if log != "" {
		fmt.Fprintln(warnings, log)
	}
	return []file{{opts.outputStem(source) + ".ptx", text}}, err
}
