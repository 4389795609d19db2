package host

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/byteset"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/ptx/interp"
	"github.com/purecuda/purecuda/internal/ptx/syntax/demangle"
)

// StrictMarker is a line by which a module asks for the strict checks on every emulator. Users commit PTX that has it.
const StrictMarker = "// purecuda:strict"

func asksForStrict(ptx []byte) bool {
	_, rest, found := bytes.Cut(ptx, []byte("\n"+StrictMarker))
	return found && (len(rest) == 0 || rest[0] == '\n' || rest[0] == '\r')
}

// StrictByDefault reports whether the environment asks for Config.Strict.
func StrictByDefault() (bool, error) {
	const name = "PURECUDA_STRICT"
	value := os.Getenv(name)
	strict, err := strconv.ParseBool(value)
	if err != nil && value != "" {
		return false, errs.New(errs.Argument, "$%s is %q, want 1 or 0", name, value)
	}
	return strict, nil
}

// allowsRaces reports whether the configuration names a kernel.
func (c *Config) allowsRaces(kernel string) bool {
	source := demangle.Name(kernel)
	template, _, _ := strings.Cut(source, "<")
	return slices.ContainsFunc(c.AllowRaces, func(name string) bool { return name == kernel || name == source || name == template })
}

// uninitMap returns which of the region's bytes are uninitialised, or nil if that is not followed. It is settled at the
// first use, so what was used before the machine had a strict kernel counts as initialised. So does what the host can write.
func (r *region) uninitMap() *interp.UninitMap {
	r.uninitOnce.Do(func() {
		if r.dev.followsUninit.Load() && !r.onHost && !r.portable && !r.internal && !r.variable {
			r.uninit = interp.NewUninitMap(r.size)
		}
	})
	return r.uninit
}

// initialise notes that some bytes have been written.
func (r *region) initialise(written *byteset.Set) {
	if u := r.uninitMap(); u != nil {
		written.Each(u.Initialise)
	}
}

// copyUninit notes that the bytes of one side of a copy have gone to the other.
func copyUninit(dst, src copySide) {
	if dst.region == nil || dst.region.uninitMap() == nil {
		return
	}
	var from *interp.UninitMap
	if src.region != nil {
		from = src.region.uninitMap()
	}
	for i := range dst.height {
		dst.region.uninit.Copy(uint64(dst.off+i*dst.pitch), from, uint64(src.off+i*src.pitch), uint64(dst.width))
	}
}

// errorSlotBytes is the size of the internal memory that a kernel in Go updates when it panics.
const errorSlotBytes = 16

func (r *region) isErrorSlot() bool { return r.internal && r.size == errorSlotBytes }

// noteWrites brings the maps of uninitialised bytes up to date after a launch. A strict one has done so itself.
// If it panicked, all that it might have written counts as written, so that no later fault hides the panic.
func noteWrites(w *work, touched []access, strict bool) {
	panicked := slices.ContainsFunc(touched, func(a access) bool {
		return a.region.isErrorSlot() && a.kind == updates && !a.bytes.Empty()
	})
	for _, a := range touched {
		if !strict && a.kind != reads {
			a.region.initialise(a.bytes)
		}
	}
	for i := 0; panicked && i < len(w.needs); i++ {
		w.needs[i].uninitMap().Initialise(0, uint64(w.needs[i].size))
	}
}

// describeFaulty names the allocation that a fault of the strict checks is about, if there is one.
func (d *Device) describeFaulty(f *interp.Fault) string {
	if f.Kind != interp.GlobalRace && f.Kind != interp.StaleRead && f.Kind != interp.Uninitialised {
		return ""
	}
	if r := d.memory.find(f.Addr); r != nil {
		return fmt.Sprintf("; the memory is %s", r.describe())
	}
	return ""
}

// NoteForeignWork implements backend.AccessWatcher.
func (d *Device) NoteForeignWork(handle backend.Stream, uses []backend.ForeignUse) error {
	return d.release(d.with(handle, func(s *stream) error {
		w := &work{what: "the work of Do"}
		var touched []access
		for _, u := range uses {
			r, offset, err := d.span(u.Addr, u.Size)
			if err != nil {
				return err
			}
			if u.Writes && r.uninitMap() != nil || d.Strict {
				w.needs, touched = append(w.needs, r), append(touched, foreignAccess(r, offset, u))
			}
		}
		w.run = func() ([]access, *backend.Error) { // only once, since Do is never part of a graph
			noteWrites(w, touched, false)
			if !d.Strict {
				return nil, nil
			}
			return touched, nil
		}
		if len(touched) > 0 {
			s.submit(w)
		}
		return nil
	}))
}

func foreignAccess(r *region, offset int, u backend.ForeignUse) access {
	a := access{region: r, bytes: new(byteset.Set), start: offset, end: offset + u.Size}
	if u.Writes {
		a.kind = writes
	}
	for skip, n := range u.Runs {
		a.bytes.Add(uint64(offset+skip), uint64(n))
	}
	return a
}
