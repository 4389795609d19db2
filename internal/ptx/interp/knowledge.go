package interp

import "math/bits"

// knowledge is a vector clock over a whole grid. For some threads, warps and blocks it holds
// the time before which their accesses are known to have happened. nil is knowledge of nothing.
//
// It is a radix tree that never changes, so clocks share what they have in common. A chain of
// blocks that each pass on all they know costs a logarithm for each, not a copy.
type knowledge struct {
	key         uint64 // of a leaf; of a branch, the bits above its own that all its keys have
	bit         uint64 // the one that tells left from right; 0 in a leaf
	time        uint32
	left, right *knowledge
}

// A key has the block, and below that a thread, a warp, or wholeBlock.
const (
	firstWarpKey = MaxBlockThreads
	wholeBlock   = 2*MaxBlockThreads - 1
)

func knowledgeKey(block int64, part int) uint64 { return uint64(block)*(wholeBlock+1) + uint64(part) }

// with returns k, and that the accesses of a part of a block before the given time are known.
func (k *knowledge) with(block int64, part int, time uint32) *knowledge {
	return k.join(&knowledge{key: knowledgeKey(block, part), time: time})
}

func (k *knowledge) timeOf(key uint64) uint32 {
	for k != nil && k.bit != 0 {
		if key&k.bit == 0 {
			k = k.left
		} else {
			k = k.right
		}
	}
	if k == nil || k.key != key {
		return 0
	}
	return k.time
}

// knows reports whether an access that a thread made at the given time is known.
func (k *knowledge) knows(block int64, thread int, time uint32) bool {
	return time < k.timeOf(knowledgeKey(block, wholeBlock)) ||
		time < k.timeOf(knowledgeKey(block, firstWarpKey+thread/warpSize)) ||
		time < k.timeOf(knowledgeKey(block, thread))
}

// join returns all that either knows. Where they agree it keeps the nodes of other, so that clocks come to share them.
func (k *knowledge) join(other *knowledge) *knowledge {
	switch {
	case k == nil || k == other:
		return other
	case other == nil:
		return k
	case k.bit == other.bit && k.key == other.key:
		if k.bit == 0 && k.time > other.time {
			return k
		} else if k.bit == 0 {
			return other
		}
		left, right := k.left.join(other.left), k.right.join(other.right)
		if left == other.left && right == other.right {
			return other
		}
		return k.withChildren(left, right)
	case k.encloses(other) && other.key&k.bit == 0:
		return k.withChildren(k.left.join(other), k.right)
	case k.encloses(other):
		return k.withChildren(k.left, k.right.join(other))
	case other.encloses(k) && k.key&other.bit == 0:
		return other.withChildren(k.join(other.left), other.right)
	case other.encloses(k):
		return other.withChildren(other.left, k.join(other.right))
	}
	bit := uint64(1) << (bits.Len64(k.key^other.key) - 1)
	if k.key&bit != 0 {
		k, other = other, k
	}
	return &knowledge{key: k.key &^ (2*bit - 1), bit: bit, left: k, right: other}
}

func (k *knowledge) encloses(other *knowledge) bool {
	return k.bit > other.bit && other.key&^(2*k.bit-1) == k.key
}

func (k *knowledge) withChildren(left, right *knowledge) *knowledge {
	if left == k.left && right == k.right {
		return k
	}
	return &knowledge{key: k.key, bit: k.bit, left: left, right: right}
}
