package core_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/backend/host"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// dropsFirstImage links as driver 580 may after malformed PTX: without the first image's kernel, and without an error.
type dropsFirstImage struct{ backend.Device }

func (d dropsFirstImage) Load(images []backend.Image, opts backend.JITOptions) (backend.Module, error) {
	return d.Device.Load(images[1:], opts)
}

func TestAKernelThatTheLinkerDropsIsAnError(t *testing.T) {
	const header = ".version 7.0\n.target sm_60\n.address_size 64\n"
	caller := []byte(header + ".extern .func helper();\n.visible .entry caller() { call helper; ret; }")
	other := []byte(header + ".visible .entry other() { ret; }")
	dev := core.NewDevice("cpu", dropsFirstImage{host.NewCPU()}, nil)

	_, err := dev.LoadModule([][]byte{caller, other}, backend.JITOptions{})
	assert.ErrorIs(t, err, errs.Argument)
	assert.ErrorContains(t, err, "kernel caller could not be linked: no image defines helper")

	// A symbol that is declared and never used needs no definition.
	m, err := dev.LoadModule([][]byte{[]byte(header + ".extern .func helper();"), other}, backend.JITOptions{})
	require.NoError(t, err)
	assert.NoError(t, m.Close())
}
