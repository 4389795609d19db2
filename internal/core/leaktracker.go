package core

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/purecuda/purecuda/internal/base/callsite"
)

// A LeakTracker lists what the program has made and not closed, whether or not the collector has since.
type LeakTracker struct {
	mu      sync.Mutex
	count   int
	entries map[*resource]entry
}

// A description says what a resource is.
type description struct {
	noun  string
	bytes int // for memory
}

// untracked describes the library's own resources, which stay out of the leak tracker.
var untracked description

type entry struct {
	description
	number int
	made   callsite.Stack
}

func (l *LeakTracker) add(r *resource, what description) {
	if l == nil || what == untracked {
		return
	}
	made := callsite.Here()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.entries == nil {
		l.entries = map[*resource]entry{}
	}
	l.count++
	l.entries[r] = entry{what, l.count, made}
}

func (l *LeakTracker) remove(r *resource) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.entries, r)
}

// Open describes each open resource and where it was made, oldest first.
func (l *LeakTracker) Open() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	var lines []string
	for _, e := range slices.SortedFunc(maps.Values(l.entries), func(a, b entry) int { return cmp.Compare(a.number, b.number) }) {
		what := e.noun
		if e.bytes > 0 {
			what = fmt.Sprintf("%d bytes of %s", e.bytes, e.noun)
		}
		lines = append(lines, fmt.Sprintf("%s, made by %v", what, e.made))
	}
	return lines
}
