package conformance

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	_ "github.com/purecuda/purecuda/internal/testing/strict" // every emulated GPU is strict
)

var recordTo = flag.String("record", "", "write what the GPU gives to this `folder`")

func TestKernels(t *testing.T) { replay(t, kernelSuites()) }

func TestInstructions(t *testing.T) { replay(t, tableSuites()) }

func TestMatrixInstructions(t *testing.T) { replay(t, matrixSuites()) }

// replay holds the emulator to the recordings.
func replay(t *testing.T, suites []suite) {
	for _, s := range suites {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			rec, err := readRecording(s.name)
			require.NoError(t, err)
			s.run(t, drivertest.NewGPU(t), func(tr trial, got []byte) {
				if err := rec.check(tr, got); err != nil {
					t.Error(err)
				}
			})
		})
	}
}

func TestRecord(t *testing.T) {
	if *recordTo == "" {
		t.Skip("needs a GPU, and -record")
	}
	gpu := drivertest.RealGPU(t)
	card := gpu.Properties()
	for _, s := range allSuites() {
		t.Run(s.name, func(t *testing.T) {
			rec := recording{Card: card.Name, Driver: fmt.Sprintf("%d.%d", card.DriverVersion/1000, card.DriverVersion%1000/10)}
			s.run(t, gpu, func(tr trial, got []byte) {
				rec.Results = append(rec.Results, recorded{tr.digest(), got})
				assert.NoError(t, rec.check(tr, got))
			})
			require.NoError(t, rec.write(*recordTo, s.name))
		})
	}
}

// run launches each trial of the suite, and hands its result to judge.
func (s suite) run(t *testing.T, dev *driver.Device, judge func(tr trial, got []byte)) {
	module, err := dev.LoadModule([]byte(s.ptx))
	require.NoError(t, err)
	defer module.Close()
	for _, tr := range s.trials {
		got, err := tr.run(module)
		require.NoError(t, err, tr.name)
		judge(tr, got)
	}
}

func (tr trial) run(module *driver.Module) (result []byte, err error) {
	kernel, err := module.Kernel(tr.kernel)
	if err != nil {
		return nil, err
	}
	s, args := module.Device().Stream(), slices.Clone(tr.args)
	var outputs []*devmem.Buffer[byte]
	for i, arg := range args {
		m, isMemory := arg.(memory)
		if !isMemory {
			continue
		}
		buffer, err := devmem.Upload(s, slices.Concat(m.data, make([]byte, m.zeros)))
		if err != nil {
			return nil, err
		}
		defer buffer.Free()
		if args[i] = buffer; m.result {
			outputs = append(outputs, buffer)
		}
	}
	err = kernel.Launch(s, driver.LaunchConfig{Grid: dim3(tr.grid), Block: dim3(tr.block), SharedBytes: tr.sharedBytes}, args...)
	for _, buffer := range outputs {
		data, failure := buffer.Download(s)
		result, err = append(result, data...), errors.Join(err, failure)
	}
	return result, err
}

func dim3(size [3]int) driver.Dim3 { return driver.Dim3{X: size[0], Y: size[1], Z: size[2]} }
