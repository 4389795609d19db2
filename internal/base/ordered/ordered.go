// Package ordered holds a map from addresses that finds a key's neighbours, in logarithmic time.
package ordered

import "math/rand/v2"

// A Map is a treap: a search tree by key that is also a heap by a random priority, which keeps it shallow.
// The zero Map is empty.
type Map[V any] struct {
	root *node[V]
	len  int
}

type node[V any] struct {
	key, priority uint64
	value         V
	left, right   *node[V]
}

// Len returns the number of keys.
func (m *Map[V]) Len() int { return m.len }

// Insert adds a key that is not in the map.
func (m *Map[V]) Insert(key uint64, value V) {
	below, above := split(m.root, key)
	m.root = merge(merge(below, &node[V]{key: key, priority: rand.Uint64(), value: value}), above)
	m.len++
}

// Delete removes a key, if it is there.
func (m *Map[V]) Delete(key uint64) {
	for link := &m.root; *link != nil; {
		switch n := *link; {
		case key < n.key:
			link = &n.left
		case key > n.key:
			link = &n.right
		default:
			*link = merge(n.left, n.right)
			m.len--
			return
		}
	}
}

// Around returns the values of the greatest key up to key, and of the least one above it. Where there is none, that is zero.
func (m *Map[V]) Around(key uint64) (floor, next V) {
	for n := m.root; n != nil; {
		if n.key <= key {
			floor, n = n.value, n.right
		} else {
			next, n = n.value, n.left
		}
	}
	return floor, next
}

// split returns the trees of the keys below key, and of the rest.
func split[V any](n *node[V], key uint64) (below, rest *node[V]) {
	switch {
	case n == nil:
		return nil, nil
	case n.key < key:
		n.right, rest = split(n.right, key)
		return n, rest
	}
	below, n.left = split(n.left, key)
	return below, n
}

// merge joins two trees. All keys of a are below those of b.
func merge[V any](a, b *node[V]) *node[V] {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	case a.priority > b.priority:
		a.right = merge(a.right, b)
		return a
	}
	b.left = merge(a, b.left)
	return b
}
