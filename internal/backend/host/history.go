package host

import (
	"slices"

	"github.com/purecuda/purecuda/internal/base/byteset"
)

// A history is the accesses to a region that a later one may race with.
// It is laid out so that the check of an access takes no longer for there being many harmless ones.
type history struct {
	byKind          [updates + 1]accessLog
	size, compactAt int
}

// An accessLog is the accesses of one kind.
type accessLog struct {
	bytes    byteset.Set // of all of them
	byStream map[*stream]int
	streams  [][]access // for each stream, oldest first
}

func (h *history) add(a access) {
	log := &h.byKind[a.kind]
	i, ok := log.byStream[a.by.stream]
	if !ok {
		if log.byStream == nil {
			log.byStream = map[*stream]int{}
		}
		i, log.streams = len(log.streams), append(log.streams, nil)
		log.byStream[a.by.stream] = i
	}
	log.streams[i] = append(log.streams[i], a)
	log.bytes.Merge(a.bytes)
	h.size++
}

// findRace returns an earlier access that conflicts with t's and that t does not follow, and their first common byte.
func (h *history) findRace(t *task, a access) (old access, at uint64, found bool) {
	for kind := range h.byKind {
		log := &h.byKind[kind]
		if !a.kind.conflicts(accessKind(kind)) {
			continue
		}
		if _, common := a.bytes.FirstCommon(&log.bytes); !common {
			continue
		}
		for _, accesses := range log.streams {
			for _, old := range slices.Backward(accesses) {
				if t.follows(old.by) { // and so all before it on that stream
					break
				}
				if a.start < old.end && old.start < a.end {
					if at, found := a.bytes.FirstCommon(old.bytes); found {
						return old, at, true
					}
				}
			}
		}
	}
	return access{}, 0, false
}

// hasUnordered reports whether there is an access that t does not follow.
func (h *history) hasUnordered(t *task) bool {
	for kind := range h.byKind {
		for _, accesses := range h.byKind[kind].streams {
			if !t.follows(accesses[len(accesses)-1].by) {
				return true
			}
		}
	}
	return false
}

// compact forgets what the program saw end before the given time, and the bytes that a later access
// of the same kind and stream can stand for.
func (h *history) compact(seenBefore uint64) {
	var kept []access
	for kind := range h.byKind {
		for _, accesses := range h.byKind[kind].streams {
			var later byteset.Set
			for _, a := range slices.Backward(accesses) {
				if a.by.observedAt != 0 && a.by.observedAt < seenBefore {
					break
				}
				if a.bytes.Subtract(&later); !a.bytes.Empty() {
					later.Merge(a.bytes)
					kept = append(kept, a)
				}
			}
		}
	}
	*h = history{compactAt: 2*len(kept) + 8}
	for _, a := range slices.Backward(kept) {
		h.add(a)
	}
}
