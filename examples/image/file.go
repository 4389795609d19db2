package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
)

// maxPixels bounds the memory that a small file can ask for.
const maxPixels = 1 << 28

func checkSize(name string, size image.Point) error {
	if size.X > maxPixels/max(1, size.Y) {
		return fmt.Errorf("%s has %dx%d pixels, more than the limit of %d", name, size.X, size.Y, maxPixels)
	}
	return nil
}

func load(path string) (image.Image, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var header bytes.Buffer
	config, _, err := image.DecodeConfig(io.TeeReader(f, &header))
	if err != nil {
		return nil, fmt.Errorf("%s is not a PNG or JPEG that Go can read: %w", path, err)
	}
	if err := checkSize(path, image.Pt(config.Width, config.Height)); err != nil {
		return nil, err
	}
	img, _, err := image.Decode(io.MultiReader(&header, f))
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return img, nil
}

// convert copies src to dst. Unlike draw.Draw it does not multiply by alpha, which would change translucent colours.
func convert(dst draw.Image, src image.Image) {
	b := src.Bounds()
	for y := b.Min.Y; y < b.Max.Y; y++ {
		for x := b.Min.X; x < b.Max.X; x++ {
			dst.Set(x, y, src.At(x, y))
		}
	}
}

// save writes a PNG under another name and then renames it, so that a failure leaves path as it was.
func save(path string, img image.Image) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it is not a plain file", path)
	}
	f, err := os.Create(filepath.Join(filepath.Dir(path), "."+rand.Text()+".tmp"))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	if err = errors.Join(png.Encode(f, img), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("cannot write %s: %w", path, err), os.Remove(f.Name()))
	}
	return nil
}
