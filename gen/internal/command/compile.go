package command

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/gen/internal/debuginfo"
	"github.com/purecuda/purecuda/gen/internal/nvcc"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// compile returns a .cu file's PTX and, unless only that is wanted, its kernels.
func compile(ctx context.Context, opts *options, source string, warnings io.Writer) ([]byte, *cxx.Unit, error) {
	build, err := newBuild(ctx, opts, source)
	if err != nil {
		return nil, nil, err
	}
	defer build.Close()

	var (
		debugBuild sync.WaitGroup
		cubin      []byte
		cubinErr   error
	)
	if !opts.ptxOnly {
		debugBuild.Go(func() { cubin, cubinErr = build.DebugCubin(ctx) })
	}
	text, log, err := build.PTX(ctx)
	debugBuild.Wait()
	if log != "" {
		fmt.Fprintln(warnings, log)
	}
	if err != nil || opts.ptxOnly {
		return text, nil, err
	}
	if cubinErr != nil {
		return nil, nil, fmt.Errorf("the debug build, which gives the parameters' types, failed: %w", cubinErr)
	}
	unit, err := describe(text, cubin)
	return text, unit, err
}

func describe(text, cubin []byte) (*cxx.Unit, error) {
	outline, err := syntax.Scan(text)
	if err != nil {
		return nil, err
	}
	// A cubin with no code has no debug information.
	if len(outline.Kernels)+len(outline.Variables) == 0 {
		return &cxx.Unit{}, nil
	}
	entries, err := debuginfo.Read(cubin)
	if err != nil {
		return nil, err
	}
	return debuginfo.Unit(entries, outline)
}

func newBuild(ctx context.Context, opts *options, source string) (*nvcc.Build, error) {
	compiler, err := nvcc.Find(opts.nvcc)
	if err != nil {
		return nil, err
	}
	compile := opts.compile
	if compile.Arch == "" {
		if compile.Arch, err = compiler.DefaultArch(ctx); err != nil {
			return nil, err
		}
	}
	return compiler.NewBuild(source, compile)
}
