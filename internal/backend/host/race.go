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
	for _, a := range touched {
		a.by = t.taskRecord
		if free := a.region.freeing; free != nil && !free.follows(t.taskRecord) {
			t.fail(failure(backend.IllegalAddress, "%s were freed, and nothing makes the free wait: %v", a.region.describe(), a))
		}
		if a.region.history == nil {
			a.region.history = &history{compactAt: 8}
		}
		h := a.region.history
		if old, at, found := h.findRace(t, a); found {
			err := raceError(old, a, at)
			old.by.stream.dev.setFault(err)
			t.fail(err)
		}
		if h.add(a); h.size >= h.compactAt {
			h.compact(mc.oldestQueued())
		}
	}
	t.stream.unobserved = append(t.stream.unobserved, t.taskRecord)
}

// oldestQueued returns a time before which no task that is still queued was enqueued.
// With many busy streams it looks at them only now and then, and is that much too early in between.
func (mc *machine) oldestQueued() uint64 {
	if mc.oldestUses++; 8*mc.oldestUses >= len(mc.busy) {
		mc.oldest, mc.oldestUses = mc.now, 0
		for s := range mc.busy {
			mc.oldest = min(mc.oldest, s.queue[0].enqueuedAt)
		}
	}
	return mc.oldest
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
		return r.history != nil && r.history.hasUnordered(t)
	})
}
