package drivertest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/backend/host"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// Counts is what some code did in one launch. A request is one instruction's access to memory, by one warp.
type Counts struct {
	Instructions int64 // of the PTX, once for each warp that ran one
	Lanes        int64 // that ran them

	GlobalRequests int64 // loads, stores and atomics
	GlobalSectors  int64 // of 32 bytes, that those touched; atomics on one address each touch it again
	IdealSectors   int64 // the fewest that could have held the bytes of each

	SharedRequests int64
	BankConflicts  int64 // the extra passes that those took
}

// SectorsPerRequest is 4 where a warp reaches 32 floats in a row, and 32 where each lane reaches a sector of its own.
func (c Counts) SectorsPerRequest() float64 { return ratio(c.GlobalSectors, c.GlobalRequests) }

// ActiveLanes is how many lanes ran an instruction on average: 32 where no warp diverges.
func (c Counts) ActiveLanes() float64 { return ratio(c.Lanes, c.Instructions) }

func ratio(a, b int64) float64 { return float64(a) / float64(max(b, 1)) }

// A LineProfile is the counts of one line of source code. Those of a library's header go to the line that calls it.
type LineProfile struct {
	File string // without its folder; empty if the PTX has no line information
	Line int    // in File, or else in the PTX
	Counts
}

// A LaunchProfile is the counts of one launch, in all and by line.
type LaunchProfile struct {
	Kernel string // its name in the source
	Counts
	Lines []LineProfile // those that ran, by file and line
}

// Profile calls f, and returns the counts of each kernel that was launched on an emulated GPU meanwhile,
// by any goroutine or graph, in the order of the launches. It waits for those kernels, but the wait does not
// stand in for a Sync. The error is that of f, or the device's fault. Any other device gives [driver.ErrUnsupported].
//
// Compile CUDA C++ with -lineinfo to get source lines.
func Profile(dev *driver.Device, f func() error) ([]LaunchProfile, error) {
	const call = "drivertest.Profile"
	emulator := emulatorOf(dev)
	switch {
	case dev.Kind() == 0 || f == nil:
		return nil, errs.In(call, errs.New(errs.Argument, "the device or the function is nil"))
	case emulator == nil:
		return nil, errs.In(call, errs.New(errs.Unsupported, "it needs an emulated GPU, not %v", dev))
	}
	launches, err := emulator.Profile(f)
	var profiles []LaunchProfile
	for _, l := range launches {
		p, total := LaunchProfile{Kernel: l.Kernel}, host.Counts{}
		for _, at := range slices.SortedFunc(maps.Keys(l.Lines), byPlace) {
			total.Add(l.Lines[at])
			p.Lines = append(p.Lines, LineProfile{at.File, at.Line, Counts(l.Lines[at])})
		}
		p.Counts = Counts(total)
		profiles = append(profiles, p)
	}
	return profiles, errs.In(call, err)
}

func byPlace(a, b host.SourceLine) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) }

// String returns a table of the lines, and their total.
func (p LaunchProfile) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s\tactive lanes\tglobal requests\tsectors/request\tideal\tshared requests\tbank conflicts\n", p.Kernel)
	row := func(name string, c Counts) {
		fmt.Fprintf(table, "%s\t%.1f\t%d\t%.1f\t%.1f\t%d\t%d\n", name, c.ActiveLanes(),
			c.GlobalRequests, c.SectorsPerRequest(), ratio(c.IdealSectors, c.GlobalRequests), c.SharedRequests, c.BankConflicts)
	}
	for _, l := range p.Lines {
		row(fmt.Sprintf("%s:%d", cmp.Or(l.File, "PTX"), l.Line), l.Counts)
	}
	row("total", p.Counts)
	_ = table.Flush() // a Builder does not fail
	return text.String()
}
