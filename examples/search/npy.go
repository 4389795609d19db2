package main

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// The embeddings are in a file as NumPy's save writes it: a header, and then a row of float16 for each.

const (
	dim           = 384
	rowBytes      = 2 * dim
	maxEmbeddings = math.MaxInt32 // cuBLAS's limit

	magic = "\x93NUMPY\x01\x00" // with the format's version
)

// A preamble is the start of the file. The header's text follows.
type preamble struct {
	Magic      [len(magic)]byte
	TextLength uint16
}

var (
	headerFormat  = "{'descr': '<f2', 'fortran_order': False, 'shape': (%d, " + strconv.Itoa(dim) + "), }"
	headerPattern = regexp.MustCompile("^" + strings.Replace(regexp.QuoteMeta(headerFormat), "%d", `([1-9]\d*)`, 1) + `\s*$`)
)

// readHeader returns the number of embeddings in a file of that size, and leaves r at the first.
func readHeader(r io.Reader, fileBytes int64) (int, error) {
	var p preamble
	if binary.Read(r, binary.LittleEndian, &p) != nil || string(p.Magic[:]) != magic {
		return 0, fmt.Errorf("it does not start as a .npy file of version 1.0 does, with %q", magic)
	}
	text := make([]byte, p.TextLength)
	got, _ := io.ReadFull(r, text) // if it is short, so is the file
	match := headerPattern.FindSubmatch(text[:got])
	if match == nil {
		return 0, fmt.Errorf("its header is %.100q, want one or more rows of %d float16", strings.TrimSpace(string(text[:got])), dim)
	}
	n, _ := strconv.ParseInt(string(match[1]), 10, 64) // an overflow gives the largest
	switch want := int64(binary.Size(p)+len(text)) + n*rowBytes; {
	case n > maxEmbeddings:
		return 0, fmt.Errorf("it has %.30s embeddings, and the limit is %d", match[1], maxEmbeddings)
	case fileBytes < want:
		return 0, fmt.Errorf("it is truncated: it has %d bytes, and with %d embeddings needs %d", fileBytes, n, want)
	case fileBytes > want:
		return 0, fmt.Errorf("it has %d bytes after its %d embeddings", fileBytes-want, n)
	}
	return int(n), nil
}

// header returns the start of a file of n embeddings, padded to 128 bytes as NumPy does.
func header(n int) []byte {
	text := fmt.Sprintf("%-117s\n", fmt.Sprintf(headerFormat, n))
	return append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(text))), text...)
}

// writeRandom writes a new file of n embeddings. Each has a length of about 1.
func writeRandom(path string, n int) error {
	if n < 1 || n > maxEmbeddings {
		return fmt.Errorf("cannot write %d embeddings, want 1 to %d", n, maxEmbeddings)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	w, random := bufio.NewWriterSize(file, 1<<20), rand.NewPCG(1, 2)
	_, _ = w.Write(header(n)) // errors stick until Flush
	var row [rowBytes]byte
	for range n {
		// Four halves at a time, each of any sign and mantissa, between 1/32 and 1/16.
		const signAndMantissa, exponent = 0x83ff_83ff_83ff_83ff, 0x2800_2800_2800_2800
		for i := 0; i < len(row); i += 8 {
			binary.LittleEndian.PutUint64(row[i:], random.Uint64()&signAndMantissa|exponent)
		}
		_, _ = w.Write(row[:])
	}
	return cmp.Or(w.Flush(), file.Close())
}
