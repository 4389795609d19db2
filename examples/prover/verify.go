package main

import (
	"bytes"
	"fmt"

	"github.com/consensys/gnark-crypto/field/babybear"
	"github.com/consensys/gnark-crypto/field/babybear/poseidon2"
)

func marshal(elements []babybear.Element) []byte {
	data := make([]byte, len(elements)*babybear.Bytes)
	for i, e := range elements {
		babybear.BigEndian.PutElement((*[babybear.Bytes]byte)(data[i*babybear.Bytes:]), e)
	}
	return data
}

var permutation = poseidon2.NewPermutation(stateLen, fullRounds, partialRounds)

// verify checks each opened row against the root, on the host and with gnark-crypto's own hashing.
func verify(p proof, logHeight int) error {
	depth, hasher := logHeight+1, poseidon2.NewMerkleDamgardHasher()
	for k, row := range challenge(p.root, 1<<depth) {
		hasher.Reset()
		_, err := hasher.Write(marshal(p.rows[k*width:][:width]))
		node := hasher.Sum(nil)
		for level := 0; level < depth && err == nil; level++ {
			left, right := node, marshal(p.paths[k*depth+level][:])
			if row>>level&1 == 1 {
				left, right = right, left
			}
			node, err = permutation.Compress(left, right)
		}
		if err != nil {
			return fmt.Errorf("row %d: %w", row, err)
		}
		if !bytes.Equal(node, marshal(p.root[:])) {
			return fmt.Errorf("row %d is not in the commitment", row)
		}
	}
	return nil
}
