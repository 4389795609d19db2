package host

import (
	"fmt"
	"slices"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/byteset"
)

type accessKind int

const (
	reads accessKind = iota
	writes
	updates // atomically
)

func (k accessKind) String() string { return [...]string{"reads", "writes", "atomically updates"}[k] }

func (k accessKind) conflicts(other accessKind) bool { return k == writes || k != other }

// An access is the bytes of one region that a task touched in one way.
type access struct {
	region     *region
	kind       accessKind
	bytes      *byteset.Set
	start, end int // enclose bytes
	by         *taskRecord
}

// remember checks the accesses of a task that has run against the earlier ones, and adds them to the history.
func (mc *machine) remember(t *task, touched []access) {
	touched = slices.DeleteFunc(touched, func(a access) bool { return a.region.internal || a.region.freed || a.bytes.Empty() })
	if len(touched) == 0 {
		return
	}
	oldest := t.enqueuedAt
	for s := range mc.busy {
		oldest = min(oldest, s.queue[0].enqueuedAt)
	}
	for _, a := range touched {
		a.by = t.taskRecord
		if free := a.region.freeing; free != nil && !free.follows(t.taskRecord) {
			t.fail(failure(backend.IllegalAddress, "%s were freed, and nothing makes the free wait: %v", a.region.describe(), a))
		}
		a.region.history = append(slices.DeleteFunc(a.region.history, func(old access) bool {
			seenByAll := old.by.observedAt != 0 && old.by.observedAt < oldest
			return seenByAll || t.supersedes(a, old)
		}), a)
	}
	t.stream.unobserved = append(t.stream.unobserved, t.taskRecord)
}

// supersedes reports a race between t's access and an old one. Otherwise it takes out of the old one the bytes
// for which the new one can stand in later checks, and reports whether that was all of them.
func (t *task) supersedes(a, old access) bool {
	if old.by == t.taskRecord || a.end <= old.start || old.end <= a.start {
		return false
	}
	if !t.follows(old.by) {
		if a.kind.conflicts(old.kind) {
			if at, found := a.bytes.FirstCommon(old.bytes); found {
				err := raceError(old, a, at)
				old.by.stream.dev.setFault(err)
				t.fail(err)
			}
		}
		return false
	}
	if a.kind == writes || a.kind == old.kind {
		old.bytes.Subtract(a.bytes)
	}
	return old.bytes.Empty()
}

func raceError(a, b access, at uint64) *backend.Error {
	if a.by.enqueuedAt > b.by.enqueuedAt {
		a, b = b, a
	}
	return failure(backend.LaunchFailed, "a Wait is missing: nothing orders two accesses to byte %d of %s: %v, and %v",
		at, a.region.describe(), a, b)
}

func (a access) String() string {
	return fmt.Sprintf("%s on %s (from %v) %v it", a.by.source.what, a.by.stream.name, a.by.source.from, a.kind)
}

// mayRace reports whether a task that is put off may race with one that has run.
func mayRace(t *task) bool {
	return t.work != nil && slices.ContainsFunc(t.work.needs, func(r *region) bool {
		return slices.ContainsFunc(r.history, func(old access) bool { return !t.follows(old.by) })
	})
}
