package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/bench"
	"github.com/purecuda/purecuda/cmd/purecuda/internal/cases"
	"github.com/purecuda/purecuda/cmd/purecuda/internal/results"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/optable/verify"
)

func runBench(ctx context.Context, args []string, std Streams) error {
	flags, err := parseBenchFlags(args)
	if err != nil {
		return err
	}
	all, err := flags.cases(std)
	if err != nil {
		return err
	}
	if flags.list {
		return cases.Write(std.Out, all)
	}
	dev, err := open(flags.device)
	if err != nil {
		return err
	}
	runner := bench.NewRunner(dev, flags.calls)
	out := newPrinter(std, flags.csv, all)
	out.begin(fmt.Sprintf("%s; median of %d rounds of %d calls", describe(dev), bench.Rounds, flags.calls))
	if dev.Kind() != driver.KindCUDA && flags.scale == 1 && flags.file == "" {
		fmt.Fprintln(std.Err, "These cases are sized for a GPU. Try -scale 0.05 on the CPU, and -scale 0.00001 on the emulator.")
	}
	err = measure(ctx, runner.Run, out)
	out.end(flags.sweep > 0)
	return cmp.Or(err, out.err, runner.Close())
}

func open(name string) (dev *driver.Device, err error) {
	if name == "" {
		dev, err = driver.Default()
	} else {
		dev, err = driver.Open(name)
	}
	switch {
	case errors.Is(err, driver.ErrArgument):
		return nil, exitError{exitUsage, err}
	case err != nil:
		return nil, exitError{exitNoDevice, fmt.Errorf(`%w; "purecuda info" says what to do`, err)}
	}
	return dev, nil
}

func describe(dev *driver.Device) string {
	switch p := dev.Properties(); dev.Kind() {
	case driver.KindCUDA:
		return fmt.Sprintf("%v: %s, CUDA %s", dev, p.Name, cudaVersion(p.DriverVersion))
	case driver.KindCPU:
		return fmt.Sprintf("%v: %d cores", dev, runtime.GOMAXPROCS(0))
	}
	return dev.String()
}

// measure runs the printer's cases. It goes on after one that fails, unless the device has faulted.
func measure(ctx context.Context, run func(context.Context, cases.Case) (results.Result, error), out *printer) error {
	failed, code := 0, exitFailed
	for i, c := range out.cases {
		out.starting(i)
		result, err := run(ctx, c)
		if err != nil && ctx.Err() != nil {
			return exitError{exitInterrupted, fmt.Errorf("interrupted after %d of %d cases", i, len(out.cases))}
		}
		if errors.Is(err, driver.ErrOutOfMemory) {
			err = fmt.Errorf("%w; -scale makes the cases smaller", err)
		}
		if out.add(result, err); out.err != nil {
			return nil // the caller reports it
		}
		if err != nil {
			failed++
		}
		if errors.Is(err, verify.ErrWrong) {
			code = exitWrong
		}
		if errors.Is(err, driver.ErrFault) {
			return exitError{code, fmt.Errorf("the device faulted in %s, so %d cases were not run", c.Name, len(out.cases)-i-1)}
		}
	}
	if failed > 0 {
		return exitError{code, fmt.Errorf("%d of %d cases failed", failed, len(out.cases))}
	}
	return nil
}
