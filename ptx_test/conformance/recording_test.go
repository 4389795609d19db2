package conformance

import (
	"bytes"
	"compress/gzip"
	"embed"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

//go:embed testdata
var testdata embed.FS

// A recording is what one GPU gave for one suite. Its file is a gzipped gob.
type recording struct {
	Card    string
	Driver  string // the CUDA version that it supports
	Results []recorded
}

type recorded struct {
	Digest [8]byte // of the trial's PTX, launch shape and inputs
	Data   []byte
}

var errStale = errors.New("no result is recorded for this PTX and these inputs; see the package's documentation for how to record one")

func recordingPath(name string) string { return "testdata/recordings/" + name + ".gz" }

func unzip(path string) ([]byte, error) {
	file, err := testdata.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r, err := gzip.NewReader(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

func readRecording(name string) (rec recording, err error) {
	data, err := unzip(recordingPath(name))
	if err != nil {
		return rec, fmt.Errorf("%w: %w", errStale, err)
	}
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&rec)
	return rec, err
}

func (rec recording) write(dir, name string) error {
	var file bytes.Buffer
	w, err := gzip.NewWriterLevel(&file, gzip.BestCompression)
	if err != nil {
		return err
	}
	if err := errors.Join(gob.NewEncoder(w).Encode(rec), w.Close(), os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, name+".gz"), file.Bytes(), 0o666)
}

// check compares a trial's result with the GPU's, and with plain Go's if it has one.
func (rec recording) check(tr trial, got []byte) error {
	if tr.want != nil {
		if err := tr.compare("plain Go", tr.want, got); err != nil {
			return err
		}
	}
	digest := tr.digest()
	for _, r := range rec.Results {
		if r.Digest == digest {
			return tr.compare(fmt.Sprintf("%s (CUDA %s)", rec.Card, rec.Driver), r.Data, got)
		}
	}
	return fmt.Errorf("%s: %w", tr.name, errStale)
}
