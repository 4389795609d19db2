package command

import (
	"context"

	"github.com/purecuda/purecuda/gen/internal/nvcc"
)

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
