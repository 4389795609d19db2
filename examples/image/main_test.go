package main

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
)

var bounds = image.Rect(0, 0, 37, 21)

func noise(img draw.Image) image.Image {
	r := rand.New(rand.NewPCG(1, 2))
	channel := func() uint16 { return uint16(r.Uint32()) }
	for i := range bounds.Dx() * bounds.Dy() {
		img.Set(i%bounds.Dx(), i/bounds.Dx(), color.NRGBA64{channel(), channel(), channel(), channel()})
	}
	return img
}

func asPNG(t *testing.T, img draw.Image) []byte {
	var b bytes.Buffer
	require.NoError(t, png.Encode(&b, noise(img)))
	return b.Bytes()
}

func asJPEG(t *testing.T) []byte {
	var b bytes.Buffer
	require.NoError(t, jpeg.Encode(&b, noise(image.NewRGBA(bounds)), nil))
	return b.Bytes()
}

func write(t *testing.T, dir, name string, data []byte) string {
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func TestRun(t *testing.T) {
	palette := color.Palette{color.NRGBA{200, 100, 50, 3}, color.NRGBA{1, 2, 3, 255}, color.NRGBA{250, 251, 252, 128}}
	files := map[string]struct {
		data  []byte
		model color.Model
	}{
		"translucent": {asPNG(t, image.NewNRGBA(bounds)), color.NRGBAModel},
		"palette":     {asPNG(t, image.NewPaletted(bounds, palette)), color.NRGBAModel},
		"16 bits":     {asPNG(t, image.NewNRGBA64(bounds)), color.NRGBA64Model},
		"grey":        {asPNG(t, image.NewGray16(bounds)), color.NRGBA64Model},
		"JPEG":        {asJPEG(t), color.NRGBAModel},
	}
	t.Setenv("PURECUDA_STRICT", "1")
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for name, file := range files {
			path := write(t, t.TempDir(), "image", file.data)
			size, err := run(dev.Stream(), path, path, 16)
			require.NoError(t, err, name)
			got, err := load(path)
			require.NoError(t, err, name)
			require.Equal(t, image.Pt(32, 48), size, name)
			require.Equal(t, size, got.Bounds().Size(), name)

			src, _, err := image.Decode(bytes.NewReader(file.data))
			require.NoError(t, err)
			for i := range size.X * size.Y {
				x, y := i%size.X, i/size.X
				var want color.Color = color.Transparent
				if image.Pt(y, x).In(bounds) {
					want = src.At(y, x)
				}
				require.Equal(t, file.model.Convert(want), got.At(x, y), "%s at %d, %d", name, x, y)
			}
		}
	})
}

func TestFailureLeavesTheOutputAlone(t *testing.T) {
	good, huge := asPNG(t, image.NewNRGBA(bounds)), asJPEG(t)
	frame := bytes.Index(huge, []byte{0xff, 0xc0}) // the height and the width stand 5 bytes on
	binary.BigEndian.PutUint32(huge[frame+5:], 60000<<16|50000)
	for _, tc := range []struct {
		data     []byte
		out      string
		multiple int
		memory   int
		want     string
	}{
		{[]byte("text"), "out.png", 8, 1 << 20, "is not a PNG or JPEG"},
		{good[:len(good)/2], "out.png", 8, 1 << 20, "is damaged"},
		{huge, "out.png", 8, 1 << 20, "has 50000x60000 pixels, more than the limit"},
		{good, "out.png", 0, 1 << 20, "-multiple is 0"},
		{good, "out.png", 8, 5000, "out of memory"},
		{good, "absent/out.png", 8, 1 << 20, "cannot write"},
		{good, ".", 8, 1 << 20, "it is not a plain file"},
	} {
		dir, dev := t.TempDir(), drivertest.NewGPU(t, drivertest.Strict(), drivertest.MemoryLimit(tc.memory))
		in, out := write(t, dir, "in", tc.data), write(t, dir, "out.png", []byte("before"))
		_, err := run(dev.Stream(), in, filepath.Join(dir, tc.out), tc.multiple)
		assert.ErrorContains(t, err, tc.want)

		after, err := os.ReadFile(out)
		require.NoError(t, err)
		assert.Equal(t, "before", string(after))
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Len(t, entries, 2)
	}
}
