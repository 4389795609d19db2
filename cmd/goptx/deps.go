//go:build goptx_deps

package main

// This file is never built, but go get and go mod vendor look at it. So a module that has the tool also has
// what its kernels and their launchers will import, before the first of those is written.
import (
	_ "github.com/purecuda/purecuda/algo"
	_ "github.com/purecuda/purecuda/gpu/abi"
	_ "github.com/purecuda/purecuda/half"
)
