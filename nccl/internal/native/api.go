package native

import (
	"math"
	"structs"
	"unsafe"

	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

var (
	procAllGather          = dl.Proc{Lib: &library, Name: "ncclAllGather"}
	procAllReduce          = dl.Proc{Lib: &library, Name: "ncclAllReduce"}
	procAllToAll           = dl.Proc{Lib: &library, Name: "ncclAlltoAll"}
	procBroadcast          = dl.Proc{Lib: &library, Name: "ncclBroadcast"}
	procCommAbort          = dl.Proc{Lib: &library, Name: "ncclCommAbort"}
	procCommCount          = dl.Proc{Lib: &library, Name: "ncclCommCount"}
	procCommDestroy        = dl.Proc{Lib: &library, Name: "ncclCommDestroy"}
	procCommGetAsyncError  = dl.Proc{Lib: &library, Name: "ncclCommGetAsyncError"}
	procCommInitRankConfig = dl.Proc{Lib: &library, Name: "ncclCommInitRankConfig"}
	procCommSplit          = dl.Proc{Lib: &library, Name: "ncclCommSplit"}
	procGetErrorString     = dl.Proc{Lib: &library, Name: "ncclGetErrorString"}
	procGetLastError       = dl.Proc{Lib: &library, Name: "ncclGetLastError"}
	procGetUniqueID        = dl.Proc{Lib: &library, Name: "ncclGetUniqueId"}
	procGetVersion         = dl.Proc{Lib: &library, Name: "ncclGetVersion"}
	procGroupEnd           = dl.Proc{Lib: &library, Name: "ncclGroupEnd"}
	procGroupStart         = dl.Proc{Lib: &library, Name: "ncclGroupStart"}
	procRecv               = dl.Proc{Lib: &library, Name: "ncclRecv"}
	procReduce             = dl.Proc{Lib: &library, Name: "ncclReduce"}
	procReduceScatter      = dl.Proc{Lib: &library, Name: "ncclReduceScatter"}
	procSend               = dl.Proc{Lib: &library, Name: "ncclSend"}
)

// A config is the start of an ncclConfig_t. NCCL gives the fields past size their defaults.
type config struct {
	_              structs.HostLayout
	size           uint64
	magic          uint32
	version        uint32
	blocking       int32
	cgaClusterSize int32
	minCTAs        int32
	maxCTAs        int32
	netName        uintptr
	splitShare     int32
	trafficClass   int32
}

const (
	configMagic = 0xcafebeef
	undefined   = math.MinInt32
)

func newConfig(blocking, splitShare int32) config {
	return config{
		size: uint64(unsafe.Sizeof(config{})), magic: configMagic, version: oldestVersion,
		blocking: blocking, splitShare: splitShare,
		cgaClusterSize: undefined, minCTAs: undefined, maxCTAs: undefined, trafficClass: undefined,
	}
}

func readVersion() (v Version, err error) {
	err = check(&procGetVersion)(procGetVersion.Call3(uintptr(unsafe.Pointer(&v)), 0, 0))
	return v, err
}

func uniqueID() (id link.ID, err error) {
	err = check(&procGetUniqueID)(procGetUniqueID.Call3(uintptr(unsafe.Pointer(&id)), 0, 0))
	return id, err
}

// A handle is an ncclComm_t.
type handle uintptr

func initRank(out *handle, size int, id link.ID, rank int, cfg config) error {
	return check(&procCommInitRankConfig)(procCommInitRankConfig.CallStruct(id[:], 2,
		uintptr(unsafe.Pointer(out)), uintptr(size), uintptr(rank), uintptr(unsafe.Pointer(&cfg))))
}

// clone makes a child with all the ranks of h. A thread of NCCL's may write *out until h is no longer in progress.
func (h handle) clone(out *handle, rank int, cfg config) error {
	const color = 0
	return check(&procCommSplit)(procCommSplit.Call6(
		uintptr(h), color, uintptr(rank), uintptr(unsafe.Pointer(out)), uintptr(unsafe.Pointer(&cfg)), 0))
}

// count returns the number of ranks.
func (h handle) count() (n int32, err error) {
	err = check(&procCommCount)(procCommCount.Call3(uintptr(h), uintptr(unsafe.Pointer(&n)), 0))
	return n, err
}

// status returns the communicator's asynchronous error. NCCL writes it to *cell, which spares an allocation.
func (h handle) status(cell *result) error {
	p := &procCommGetAsyncError
	if err := check(p)(p.Call3(uintptr(h), uintptr(unsafe.Pointer(cell)), 0)); err != nil {
		return err
	}
	return cell.err(p.Name)
}

// abort and destroy take the zero handle too. If they fail, nothing is left to try.
func (h handle) abort()   { _, _ = procCommAbort.Call3(uintptr(h), 0, 0) }
func (h handle) destroy() { _, _ = procCommDestroy.Call3(uintptr(h), 0, 0) }

// addGroup adds one of NCCL's groups, of the calls that add does. It ends the group even if one of them fails,
// or the group would stay open and take in the calls of whichever goroutine next runs on the thread.
func addGroup(b *dl.Batch, add func()) {
	started := b.Add(&procGroupStart, 0, 0, 0, 0, 0, 0, 0, 0)
	add()
	b.AddUndo(started, &procGroupEnd, 0)
}

// addCall adds the call on h, which has size ranks.
func (h handle) addCall(b *dl.Batch, c *link.Call, size int) {
	count, comm, stream := uintptr(c.Bytes()/c.Type.Size()), uintptr(h), uintptr(c.Stream)
	dst, src, kind, op, peer := uintptr(c.Dst), uintptr(c.Src), uintptr(c.Type), uintptr(c.Op), uintptr(c.Peer)
	switch {
	case count == 0:
	case c.Kind == link.AllReduce:
		b.Add(&procAllReduce, src, dst, count, kind, op, comm, stream, 0)
	case c.Kind == link.Reduce:
		b.Add(&procReduce, src, dst, count, kind, op, peer, comm, stream)
	case c.Kind == link.ReduceScatter:
		b.Add(&procReduceScatter, src, dst, count, kind, op, comm, stream, 0)
	case c.Kind == link.Broadcast:
		b.Add(&procBroadcast, src, dst, count, kind, peer, comm, stream, 0)
	case c.Kind == link.AllGather:
		b.Add(&procAllGather, src, dst, count, kind, comm, stream, 0, 0)
	case c.Kind == link.Send:
		b.Add(&procSend, src, count, kind, peer, comm, stream, 0, 0)
	case c.Kind == link.Recv:
		b.Add(&procRecv, dst, count, kind, peer, comm, stream, 0, 0)
	case hasAllToAll:
		b.Add(&procAllToAll, src, dst, count, kind, comm, stream, 0, 0)
	default:
		addGroup(b, func() {
			for peer := range uintptr(size) {
				offset := peer * uintptr(c.Bytes())
				b.Add(&procSend, src+offset, count, kind, peer, comm, stream, 0, 0)
				b.Add(&procRecv, dst+offset, count, kind, peer, comm, stream, 0, 0)
			}
		})
	}
}
