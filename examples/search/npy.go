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

	magic = "\x93NUMPY"
)

// readDictionary returns the header's text, which is a Python dictionary, or false if the file is of another format.
func readDictionary(r io.Reader) (string, bool) {
	var start [len(magic) + 2]byte // ends with the format's version
	_, err := io.ReadFull(r, start[:])
	var length [4]byte
	lengthBytes := map[byte]int{1: 2, 2: 4, 3: 4}[start[len(magic)]]
	_, _ = io.ReadFull(r, length[:lengthBytes]) // if this or the text is short, so is the file
	text, _ := io.ReadAll(io.LimitReader(r, int64(min(binary.LittleEndian.Uint32(length[:]), math.MaxUint16))))
	return string(text), err == nil && string(start[:len(magic)]) == magic && lengthBytes > 0
}

var shapePattern = regexp.MustCompile(`'shape':\(([1-9]\d*),` + strconv.Itoa(dim) + `,?\)`)

// readHeader returns the number of embeddings, and leaves r at the first.
func readHeader(r *io.SectionReader) (int, error) {
	text, ok := readDictionary(r)
	if !ok {
		return 0, fmt.Errorf("it does not start as a .npy file does, with %q and a version from 1 to 3", magic)
	}
	plain := strings.NewReplacer(" ", "", `"`, "'").Replace(text) // each library spells it in its own way
	match := shapePattern.FindStringSubmatch(plain)
	if match == nil || !strings.Contains(plain, "'descr':'<f2'") || !strings.Contains(plain, "'fortran_order':False") {
		return 0, fmt.Errorf("its header is %.100q, want one or more rows of %d float16, as from numpy.save(path, x.astype('<f2', order='C'))",
			strings.TrimSpace(text), dim)
	}
	headerBytes, _ := r.Seek(0, io.SeekCurrent)
	n, _ := strconv.ParseInt(match[1], 10, 64) // an overflow gives the largest
	switch fileBytes, want := r.Size(), headerBytes+n*rowBytes; {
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
	text := fmt.Sprintf("%-117s\n", fmt.Sprintf("{'descr': '<f2', 'fortran_order': False, 'shape': (%d, %d), }", n, dim))
	return append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text))), text...)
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
