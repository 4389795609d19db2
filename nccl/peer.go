package nccl

import (
	"slices"
	"sync"

	"github.com/purecuda/purecuda/internal/core"
)

// joining lists, for each ID, the devices of this process that are joining by it. No join ends
// before all have begun, so each rank finds there all of the process's ranks that came before it.
var joining = struct {
	sync.Mutex
	devices map[ID][]*core.Device
}{devices: map[ID][]*core.Device{}}

// addJoining lists dev as joining by id, and returns the devices that were listed already.
func addJoining(id ID, dev *core.Device) (earlier []*core.Device) {
	joining.Lock()
	defer joining.Unlock()
	earlier = slices.Clone(joining.devices[id])
	joining.devices[id] = append(joining.devices[id], dev)
	return earlier
}

func removeJoining(id ID, dev *core.Device) {
	joining.Lock()
	defer joining.Unlock()
	i := slices.Index(joining.devices[id], dev)
	if joining.devices[id] = slices.Delete(joining.devices[id], i, i+1); len(joining.devices[id]) == 0 {
		delete(joining.devices, id)
	}
}

// enablePeers opens the memory of dev to each of the others, and theirs to dev. NCCL enables
// peer access itself, but that does not cover a memory pool, which has access rights of its own.
// A pair that has no peer access is no error: NCCL then copies through the host.
func enablePeers(dev *core.Device, others []*core.Device) error {
	for _, other := range others {
		if _, err := dev.EnablePeer(other); err != nil {
			return err
		}
		if _, err := other.EnablePeer(dev); err != nil {
			return err
		}
	}
	return nil
}
