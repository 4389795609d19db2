package devmem

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/core/mirror"
)

// A Mirror is one vector with a copy on the host and on each device that has asked for it.
// A copy is made when it is first needed, and is moved again only when a write elsewhere has made it stale.
// The Mirror orders those transfers between streams by itself.
//
// A slice from Write ends as soon as the Mirror is used from the host or on another stream. A slice from Read ends
// when its copy goes stale, or when the length or the capacity changes. Using either afterwards gives [ErrFreed].
// A host slice is valid until the next call on the Mirror, which nothing can check.
type Mirror[T any] struct{ bytes *mirror.Mirror }

func (m *Mirror[T]) open() *mirror.Mirror {
	if m == nil {
		return nil
	}
	return m.bytes
}

func mirrorOf[T any](call string, bytes *mirror.Mirror, err error) (*Mirror[T], error) {
	if err != nil {
		return nil, errs.In(call, err)
	}
	return &Mirror[T]{bytes}, nil
}

// NewMirror returns a Mirror that takes over host as its copy there. The caller must not use host afterwards.
func NewMirror[T any](host []T) (*Mirror[T], error) {
	return mirrorOf[T]("devmem.NewMirror", mirror.New(elem.Bytes(host), elem.Size[T](), len(host)), elem.Check[T]())
}

// AllocMirror returns a Mirror of n zeroed elements that starts on the stream's device, and takes no host memory yet.
func AllocMirror[T any](s *driver.Stream, n int) (*Mirror[T], error) {
	var bytes *mirror.Mirror
	_, err := elem.SizeOf[T](n)
	if err == nil {
		bytes, err = mirror.Alloc((*core.Stream)(s), elem.Size[T](), n)
	}
	if err != nil {
		return nil, result(s, "devmem.AllocMirror", err)
	}
	return &Mirror[T]{bytes}, nil
}

// Len returns the number of elements.
func (m *Mirror[T]) Len() int {
	n, _ := m.open().Len()
	return n
}

// Cap returns the length that the Mirror can grow to without moving.
func (m *Mirror[T]) Cap() int {
	_, n := m.open().Len()
	return n
}

// Read returns the current contents on the stream's device, read-only, ready for the work that s is given next.
func (m *Mirror[T]) Read(s *driver.Stream) (Slice[T], error) {
	return deviceSlice[T]("Mirror.Read", m.open().Read, s)
}

// Write is Read for writing, behind all the work that has been given the contents so far. The other copies go stale.
// A slice from Read on the same device sees the writes, so another stream must call Read again to be ordered after them.
func (m *Mirror[T]) Write(s *driver.Stream) (Slice[T], error) {
	return deviceSlice[T]("Mirror.Write", m.open().Write, s)
}

// deviceSlice returns what get, which is the Read or Write of a mirror, gives for s.
func deviceSlice[T any](call string, get func(*core.Stream) (core.Span, error), s *driver.Stream) (Slice[T], error) {
	x, err := get((*core.Stream)(s))
	if err != nil {
		err = result(s, call, err)
		return failed[T](err), err
	}
	return core.Seal[Slice[T]](x), nil
}

// ReadHost returns the current contents on the host, waiting for them if it must. The caller must not change them.
func (m *Mirror[T]) ReadHost() ([]T, error) { return m.host("Mirror.ReadHost", core.Read) }

// WriteHost is ReadHost for writing. The other copies go stale.
func (m *Mirror[T]) WriteHost() ([]T, error) { return m.host("Mirror.WriteHost", core.Write) }

func (m *Mirror[T]) host(call string, access core.Access) ([]T, error) {
	b, n, err := m.open().Host(access)
	if err != nil {
		return nil, errs.In(call, err)
	}
	return elem.FromBytes[T](b, n), nil
}

// Get returns element i, without moving the rest.
func (m *Mirror[T]) Get(i int) (T, error) {
	value := new(T)
	err := m.open().Get(i, elem.BytesOf(value))
	return *value, errs.In("Mirror.Get", err)
}

// Resize sets the length. New elements are zero, and every current copy stays current.
func (m *Mirror[T]) Resize(n int) error { return withLength[T]("Mirror.Resize", m.open().Resize, n) }

// Reserve raises the capacity to at least n elements.
func (m *Mirror[T]) Reserve(n int) error { return withLength[T]("Mirror.Reserve", m.open().Reserve, n) }

func withLength[T any](call string, f func(int) error, n int) error {
	_, err := elem.SizeOf[T](n)
	if err == nil {
		err = f(n)
	}
	return errs.In(call, err)
}

// Fill sets every element to value. All copies go stale, and each is filled where it is when it is next needed.
func (m *Mirror[T]) Fill(value T) error {
	return errs.In("Mirror.Fill", m.open().Fill(elem.BytesOf(&value)))
}

// Clone returns a new Mirror with the same contents, copied where they are current.
func (m *Mirror[T]) Clone() (*Mirror[T], error) {
	bytes, err := m.open().Clone()
	return mirrorOf[T]("Mirror.Clone", bytes, err)
}

// Equal reports whether both have the same length and the same bits. It brings them to the host to compare them.
func (m *Mirror[T]) Equal(other *Mirror[T]) (bool, error) {
	equal, err := mirror.Equal(m.open(), other.open())
	return equal, errs.In("Mirror.Equal", err)
}

// Free gives back every copy, once the work that uses it has ended. It does not block.
func (m *Mirror[T]) Free() error { return errs.In("Mirror.Free", m.open().Free()) }
