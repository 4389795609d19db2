package core

import "github.com/purecuda/purecuda/internal/base/callsite"

// An Allocation converts to devmem.Allocation, which documents the fields.
type Allocation struct {
	Kind       string
	Bytes      int
	Call, File string
	Line       int
}

// A listing is what Allocations tells of one. It is zero for other resources, and for the library's own memory.
type listing struct {
	description
	made callsite.Stack // nil unless allocations were tracked
}

func (d *Device) newListing(what description) listing {
	if what == untracked || !d.tracking.Load() {
		return listing{description: what}
	}
	return listing{what, callsite.Here()}
}

// TrackAllocations says whether later allocations note where they were made.
func (d *Device) TrackAllocations(on bool) error {
	if !d.valid() {
		return errNilDevice
	}
	d.tracking.Store(on)
	return nil
}

// Allocations lists the program's memory that is not freed, oldest first.
func (d *Device) Allocations() ([]Allocation, error) {
	if !d.valid() {
		return nil, errNilDevice
	}
	var all []Allocation
	for _, r := range d.registry.all() {
		if closed, _ := r.state(); closed || r.listing.bytes == 0 {
			continue
		}
		a := Allocation{Kind: r.listing.noun, Bytes: r.listing.bytes}
		if r.listing.made != nil {
			a.Call, a.File, a.Line = r.listing.made.Caller()
		}
		all = append(all, a)
	}
	return all, nil
}
