package command

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/purecuda/purecuda/gen/internal/alignment"
	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/gen/internal/debuginfo"
	"github.com/purecuda/purecuda/gen/internal/lexer"
	"github.com/purecuda/purecuda/gen/internal/nvcc"
	"github.com/purecuda/purecuda/gen/internal/ptxinfo"
	"github.com/purecuda/purecuda/gen/internal/spelling"
	"github.com/purecuda/purecuda/gen/internal/translate"
	"github.com/purecuda/purecuda/internal/bindgen"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// A source is a .cu or .ptx file that has been read.
type source struct {
	path string
	stem string // the path of its outputs, less ".ptx" and "_gen.go"
	ptx  []byte
	unit *cxx.Unit // nil with -ptx-only
}

func (s *source) ptxFile() bindgen.Output { return bindgen.Output{Path: s.stem + ".ptx", Data: s.ptx} }

// hasGoFile is false for a source of device functions alone.
func (s *source) hasGoFile() bool { return len(s.unit.Kernels)+len(s.unit.Variables) > 0 }

func readSource(ctx context.Context, opts *options, path string, warnings io.Writer) (*source, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(text, []byte("\xFF\xFE")) || bytes.HasPrefix(text, []byte("\xFE\xFF")) {
		return nil, errors.New("it is UTF-16: save it as UTF-8")
	}
	s := &source{path: path, stem: opts.outputStem(path), ptx: text}
	if isPTX(path) {
		s.unit, err = ptxinfo.Unit(filepath.Base(path), text)
	} else {
		s.ptx, s.unit, err = compile(ctx, opts, path, warnings)
	}
	return s, err
}

// compile returns a .cu file's PTX and, unless only that is wanted, its kernels.
func compile(ctx context.Context, opts *options, source string, warnings io.Writer) ([]byte, *cxx.Unit, error) {
	build, err := newBuild(ctx, opts, source)
	if err != nil {
		return nil, nil, err
	}
	defer build.Close()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		debugBuild sync.WaitGroup
		debug      nvcc.Debug
		debugErr   error
	)
	if !opts.ptxOnly {
		debugBuild.Go(func() { debug, debugErr = build.Debug(ctx) })
	}
	text, log, err := build.PTX(ctx)
	if err != nil {
		cancel()
	}
	debugBuild.Wait()
	if log != "" {
		fmt.Fprintln(warnings, log)
	}
	if err != nil || opts.ptxOnly {
		return text, nil, err
	}
	if debugErr != nil {
		return nil, nil, fmt.Errorf("the debug build, which gives the parameters' types, failed: %w", debugErr)
	}
	unit, err := describe(opts, text, debug)
	return text, unit, err
}

func describe(opts *options, text []byte, debug nvcc.Debug) (*cxx.Unit, error) {
	outline, err := syntax.Scan(text)
	if err != nil {
		return nil, err
	}
	// A source with no code has no debug information.
	if len(outline.Kernels)+len(outline.Variables) == 0 {
		return &cxx.Unit{}, nil
	}
	entries, err := debuginfo.Read(debug.PTX)
	if err != nil {
		return nil, err
	}
	unit, err := debuginfo.Unit(entries, outline)
	if err != nil {
		return nil, err
	}
	// The debug information has no alignments, and not always the right typedefs.
	preprocessed := lexer.Scan(debug.Preprocessed)
	alignment.Annotate(unit, lexer.Scan(debug.Lowered), preprocessed)
	// Without -type, all that can be in doubt is whether a pair of floats is a complex number, which is not worth refusing.
	if err := spelling.Correct(unit, preprocessed, (&translate.Config{Types: opts.types}).IsReplaced); err != nil && opts.types != nil {
		return nil, err
	}
	return unit, nil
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
