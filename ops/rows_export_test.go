package ops

import "testing"

// LimitPieces makes UploadRows and DownloadRows cut pieces of at most that many bytes, until the test ends.
func LimitPieces(t *testing.T, bytes int) {
	least, most := leastPieceBytes, mostPieceBytes
	leastPieceBytes, mostPieceBytes = bytes, bytes
	t.Cleanup(func() { leastPieceBytes, mostPieceBytes = least, most })
}
