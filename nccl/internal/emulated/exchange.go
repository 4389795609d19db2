package emulated

import (
	"cmp"

	"github.com/purecuda/purecuda/internal/backend"
)

// A message is a rank's src on its way through the host.
type message struct {
	data  []byte
	dev   backend.Device
	ready backend.Event
}

// exchange enqueues one operation. As with NCCL, a rank's memory is touched by its own stream alone,
// and a stream waits only for the ranks whose data it gets.
func exchange(calls []*rankCall) (err error) {
	if calls[0].Bytes() == 0 {
		return nil
	}
	var messages []message
	defer func() {
		for _, sent := range messages {
			err = cmp.Or(err, sent.dev.DestroyEvent(sent.ready))
		}
	}()
	for _, p := range calls {
		if p.Src == 0 {
			continue
		}
		sent, err := p.send()
		if err != nil {
			return err
		}
		messages = append(messages, sent)
	}
	for _, p := range calls {
		if p.Dst == 0 {
			continue
		}
		if err := p.receive(messages); err != nil {
			return err
		}
	}
	return nil
}

func (p *rankCall) send() (message, error) {
	dev, size := p.rank.dev, p.Bytes()
	if p.Kind.Scatters() {
		size *= p.rank.comm.size
	}
	data := make([]byte, size)
	if err := p.copy(backend.Side{Host: data}, backend.Side{Addr: p.Src}, size); err != nil {
		return message{}, err
	}
	ready, err := dev.NewEvent(backend.Ordering)
	if err != nil {
		return message{}, err
	}
	if err := dev.Record(ready, p.Stream); err != nil {
		return message{}, cmp.Or(err, dev.DestroyEvent(ready))
	}
	return message{data, dev, ready}, nil
}

// receive fills dst with the rank's block of each message, one after the other or reduced to one.
func (p *rankCall) receive(messages []message) error {
	dev, size, offset := p.rank.dev, p.Bytes(), 0
	if p.Kind.Scatters() {
		offset = p.rank.index * size
	}
	var blocks [][]byte
	for _, sent := range messages {
		if err := dev.Wait(p.Stream, sent.ready); err != nil {
			return err
		}
		blocks = append(blocks, sent.data[offset:offset+size])
	}
	if p.Kind.Reduces() {
		inputs, result := blocks, make([]byte, size)
		// A host function would count as the program's having seen the stream, and so hide a missing Wait.
		if err := dev.(backend.GoRunner).Run(p.Stream, func() { reduce(p.Type, p.Op, result, inputs) }); err != nil {
			return err
		}
		blocks = [][]byte{result}
	}
	for i, block := range blocks {
		if err := p.copy(backend.Side{Addr: p.Dst + uint64(i*size)}, backend.Side{Host: block}, size); err != nil {
			return err
		}
	}
	return nil
}

func (p *rankCall) copy(dst, src backend.Side, size int) error {
	dst.Pitch, src.Pitch = size, size
	return p.rank.dev.Copy(p.Stream, backend.Transfer{Dst: dst, Src: src, Width: size, Height: 1})
}
