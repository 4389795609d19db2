package link

import (
	"fmt"

	"github.com/purecuda/purecuda/internal/backend"
)

// A Call is one rank's part in an operation.
type Call struct {
	Signature
	Link     Link
	Stream   backend.Stream
	Dst, Src uint64 // 0 for a side that this rank does not have
}

// Signature is what the ranks must agree on.
type Signature struct {
	Kind Kind
	Type Type
	Op   Op
	Elem int // bytes in an element, a multiple of the size of Type
	Len  int // elements in a block, which is the shorter of dst and src
	Peer int // the root, or the rank at the other end
	// Purpose names what the call is a step of, if the program did not make it directly.
	Purpose string
}

// Bytes returns the size of a block.
func (t *Signature) Bytes() int { return t.Len * t.Elem }

func (t Signature) String() string {
	what := fmt.Sprintf("%d elements of %d bytes", t.Len, t.Elem)
	if t.Elem == t.Type.Size() {
		what = fmt.Sprintf("%d %v", t.Len, t.Type)
	}
	text := fmt.Sprintf("%v of %s", t.Kind, what)
	if t.Kind.Reduces() {
		text += fmt.Sprintf(" by %v", t.Op)
	}
	switch t.Kind {
	case Reduce, Send:
		text += fmt.Sprintf(" to rank %d", t.Peer)
	case Broadcast, Recv:
		text += fmt.Sprintf(" from rank %d", t.Peer)
	}
	if t.Purpose != "" {
		text += " for " + t.Purpose
	}
	return text
}

// A Kind is a sort of operation.
type Kind uint8

// The kinds of operation.
const (
	AllReduce Kind = iota
	Reduce
	ReduceScatter
	Broadcast
	AllGather
	AllToAll
	Send
	Recv
)

func (k Kind) String() string {
	return [...]string{"AllReduce", "Reduce", "ReduceScatter", "Broadcast", "AllGather", "AllToAll", "Send", "Recv"}[k]
}

// Reduces reports whether the operation takes an Op.
func (k Kind) Reduces() bool { return k <= ReduceScatter }

// Collective reports whether all ranks take part.
func (k Kind) Collective() bool { return k < Send }

// Scatters reports whether src holds a block for each rank.
func (k Kind) Scatters() bool { return k == ReduceScatter || k == AllToAll }

// A Type is an ncclDataType_t.
type Type uint8

// The types, with NCCL's values.
const (
	Int8 Type = iota
	Uint8
	Int32
	Uint32
	Int64
	Uint64
	Float16
	Float32
	Float64
	BFloat16
)

var types = [...]struct {
	name string
	size int
}{
	Int8: {"int8", 1}, Uint8: {"uint8", 1}, Int32: {"int32", 4}, Uint32: {"uint32", 4}, Int64: {"int64", 8}, Uint64: {"uint64", 8},
	Float16: {"float16", 2}, Float32: {"float32", 4}, Float64: {"float64", 8}, BFloat16: {"bfloat16", 2},
}

// Size returns the size of the type in bytes.
func (t Type) Size() int { return types[t].size }

func (t Type) String() string { return types[t].name }

// An Op is an ncclRedOp_t.
type Op int

// The reductions, with NCCL's values.
const (
	Sum Op = iota
	Prod
	Max
	Min
	Avg
)

// Valid reports whether o is one of the reductions.
func (o Op) Valid() bool { return Sum <= o && o <= Avg }

func (o Op) String() string {
	if !o.Valid() {
		return fmt.Sprintf("Op(%d)", int(o))
	}
	return [...]string{"Sum", "Prod", "Max", "Min", "Avg"}[o]
}
