package core

import (
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/core/overlap"
)

// ForeignUses is the memory that another library's work uses.
type ForeignUses struct {
	all     []Use
	layouts map[int]overlap.Layout // of those that are not their whole window
}

// CollectUses returns the memory that the arguments which add gives would use, for work on s.
func CollectUses(s *Stream, add func(Args)) (ForeignUses, error) {
	a := newArgs()
	defer a.f.recycle()
	if a.f.usesOnly = true; s != nil && s.st != nil && s.st.dev.watchesAccesses() {
		a.f.layouts = map[int]overlap.Layout{}
		defer func() { a.f.layouts = nil }()
	}
	add(a)
	uses := ForeignUses{make([]Use, len(a.f.uses)), a.f.layouts}
	for i, u := range a.f.uses {
		uses.all[i] = u.Use
	}
	return uses, a.f.err
}

func (d *Device) watchesAccesses() bool {
	_, ok := d.be.(backend.AccessWatcher)
	return ok && !d.RunsGo()
}

// WantsLayouts reports whether [Args.SetLayout] is of use.
func (a Args) WantsLayouts() bool { return a.open() != nil && a.f.layouts != nil }

// A Level repeats what is inside it.
type Level = overlap.Level

// SetLayout says that the last argument has only some bytes of its window: run of them, repeated at each level.
func (a Args) SetLayout(run int, levels ...Level) {
	if a.WantsLayouts() {
		a.f.layouts[len(a.f.uses)-1] = overlap.New(0, run, levels...)
	}
}

// noteForeignWork tells a device that looks for a missing Wait what another library's work uses.
func (st *stream) noteForeignWork(uses ForeignUses) error {
	if !st.dev.watchesAccesses() {
		return nil
	}
	return st.dev.be.(backend.AccessWatcher).NoteForeignWork(st.handle, uses.forBackend())
}

func (uses *ForeignUses) forBackend() (all []backend.ForeignUse) {
	for i, u := range uses.all {
		if u.Mem.size == 0 {
			continue
		}
		layout, ok := uses.layouts[i]
		if !ok {
			layout = overlap.New(0, u.Mem.size)
		}
		all = append(all, backend.ForeignUse{Addr: u.Mem.Addr(), Size: u.Mem.size, Writes: u.Access == Write, Runs: layout.Runs})
	}
	return all
}

// Add lists memory of which the work has only some bytes: run of them, repeated at each level.
func (uses *ForeignUses) Add(u Use, run int, levels ...Level) {
	if uses.layouts == nil {
		uses.layouts = map[int]overlap.Layout{}
	}
	uses.layouts[len(uses.all)] = overlap.New(0, run, levels...)
	uses.all = append(uses.all, u)
}
