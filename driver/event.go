package driver

import (
	"context"
	"time"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// An Event is a point in a stream. It happens when the work before that point has ended.
type Event core.Event

func (e *Event) core() *core.Event { return (*core.Event)(e) }

// Record returns an event at the present end of the stream.
func (s *Stream) Record() (*Event, error) { return s.record("Stream.Record", backend.Ordering) }

// RecordTimed is Record for an event that notes when it happens, for [Event.Since]. That makes it slower.
func (s *Stream) RecordTimed() (*Event, error) { return s.record("Stream.RecordTimed", backend.Timed) }

func (s *Stream) record(call string, kind backend.EventKind) (*Event, error) {
	e, err := s.core().Record(kind)
	return (*Event)(e), s.result(call, err)
}

// Sync waits until the event has happened.
func (e *Event) Sync() error { return errs.In("Event.Sync", e.core().Sync(context.Background())) }

// SyncContext is Sync, but returns ctx's error once ctx ends.
func (e *Event) SyncContext(ctx context.Context) error {
	return errs.In("Event.SyncContext", e.core().Sync(ctx))
}

// Done reports whether the event has happened, without waiting.
func (e *Event) Done() (bool, error) {
	done, err := e.core().Done()
	return done, errs.In("Event.Done", err)
}

// Since waits for both events and returns the time from start to e, by the device's clock.
// Both come from [Stream.RecordTimed], on one device.
func (e *Event) Since(start *Event) (time.Duration, error) {
	elapsed, err := e.core().Since(start.core())
	return elapsed, errs.In("Event.Since", err)
}

// Close releases the event. Streams that were told to wait for it still do.
func (e *Event) Close() error { return errs.In("Event.Close", e.core().Close()) }
