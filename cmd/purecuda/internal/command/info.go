package command

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/purecuda/purecuda/driver"
)

const infoUsage = `Info describes the driver and the devices, and says what to do if there is no GPU.

Usage:
  purecuda info [-json]

Flags:
  -json   print JSON

Having no GPU is no failure. The exit code is 3 if the driver is there but
broken, or if $PURECUDA_DEVICE names a device that cannot be used.
`

// A machine is all that info tells.
type machine struct {
	build
	Driver   driverInfo `json:"driver"`
	GPUs     []gpuInfo  `json:"gpus"`
	CPUCores int        `json:"cpu_cores"`
	Default  string     `json:"default,omitempty"` // what driver.Default opens
}

type driverInfo struct {
	Status string   `json:"status"`
	CUDA   string   `json:"cuda,omitempty"`
	Error  string   `json:"error,omitempty"`
	Advice []string `json:"advice,omitempty"`
}

type gpuInfo struct {
	Device          string `json:"device"`
	Name            string `json:"name"`
	UUID            string `json:"uuid"`
	Capability      string `json:"compute_capability"`
	MemoryBytes     int    `json:"memory_bytes"`
	Multiprocessors int    `json:"multiprocessors"`
	L2Bytes         int    `json:"l2_bytes"`
}

func runInfo(_ context.Context, args []string, std Streams) error {
	var asJSON bool
	if _, err := parse(args, func(f *flag.FlagSet) { f.BoolVar(&asJSON, "json", false, "") }); err != nil {
		return err
	}
	m, unusable := describeMachine()
	write := m.writeText
	if asJSON {
		write = m.writeJSON
	}
	if err := write(std.Out); err != nil || unusable == nil {
		return err
	}
	return exitError{exitNoDevice, unusable}
}

// describeMachine describes the machine, and returns the error that a program would get from driver.Default.
func describeMachine() (machine, error) {
	m := machine{build: thisBuild(), GPUs: []gpuInfo{}, CPUCores: runtime.GOMAXPROCS(0)}
	gpus, err := driver.Devices()
	if err == nil && len(gpus) == 0 {
		_, err = driver.Open("cuda") // which says why there is none
	}
	m.Driver = diagnose(err)
	for _, gpu := range gpus {
		p := gpu.Properties()
		m.Driver.CUDA = cudaVersion(p.DriverVersion)
		m.GPUs = append(m.GPUs, gpuInfo{
			gpu.String(), p.Name, p.UUID, fmt.Sprintf("%d.%d", p.Major, p.Minor), p.TotalMemory, p.Multiprocessors, p.L2Bytes,
		})
	}
	dev, err := driver.Default()
	if err == nil {
		m.Default = dev.String()
	}
	return m, err
}

func cudaVersion(v int) string { return fmt.Sprintf("%d.%d", v/1000, v%1000/10) }

// diagnose turns the error of opening a GPU into advice.
func diagnose(err error) driverInfo {
	const container = `In a container, pass the GPU in: "docker run --gpus all", with the NVIDIA Container Toolkit.`
	switch {
	case err == nil:
		return driverInfo{Status: "ok"}
	case errors.Is(err, driver.ErrNoDriver):
		return driverInfo{Status: "missing", Error: err.Error(), Advice: []string{
			"On Linux or Windows, install NVIDIA's driver, 530 or later. The CUDA toolkit is not needed.",
			container,
			"If nvidia-smi works here, set $PURECUDA_LIBRARY to the path of libcuda.so.1 or nvcuda.dll, and build without -tags nocuda.",
		}}
	case errors.Is(err, driver.ErrNoDevice):
		return driverInfo{Status: "no-gpu", Error: err.Error(), Advice: []string{
			"See whether nvidia-smi lists a GPU, and whether $CUDA_VISIBLE_DEVICES hides it.", container,
		}}
	}
	return driverInfo{Status: "broken", Error: err.Error(), Advice: []string{
		"If the driver has just been updated, restart the machine. If nvidia-smi fails too, reinstall the driver.",
		"If $PURECUDA_LIBRARY is set, check that it names the driver's library.",
		"To do without the GPU, set $PURECUDA_DEVICE to cpu.",
	}}
}

func (m machine) writeJSON(w io.Writer) error {
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	return e.Encode(m)
}

func (m machine) writeText(w io.Writer) error {
	var b strings.Builder
	line := func(label, text string) { fmt.Fprintf(&b, "%-8s %s\n", label, text) }
	fmt.Fprintf(&b, "%s\n\n", m.build)
	if m.Driver.Error == "" {
		line("driver", "CUDA "+m.Driver.CUDA)
	} else {
		line("driver", m.Driver.Status+": "+m.Driver.Error)
	}
	for _, g := range m.GPUs {
		line(g.Device, fmt.Sprintf("%s, %.1f GiB, compute capability %s, %d multiprocessors, %s",
			g.Name, float64(g.MemoryBytes)/(1<<30), g.Capability, g.Multiprocessors, g.UUID))
	}
	line("cpu", fmt.Sprintf("%d cores; runs the operations in Go, and kernels on an interpreter", m.CPUCores))
	line("emu", "an emulated GPU for tests; runs all PTX on the interpreter, with every check on")
	if m.Default != "" {
		line("default", m.Default+"; $PURECUDA_DEVICE chooses another")
	}
	if len(m.Driver.Advice) > 0 {
		fmt.Fprintf(&b, "\nNo GPU can be used. What to do:\n  - %s\n", strings.Join(m.Driver.Advice, "\n  - "))
	}
	_, err := io.WriteString(w, b.String())
	return err
}
