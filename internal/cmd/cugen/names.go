package main

import (
	"go/token"
	"go/types"
	"strings"
	"unicode"
)

// renames are the types that do not get their mechanical name.
var renames = map[string]string{
	// The C name runs its words together.
	"CUcomputemode":  "ComputeMode",
	"CUdeviceptr":    "DevicePtr",
	"CUdevprop":      "DevProp",
	"CUmemorytype":   "MemoryType",
	"CUresourcetype": "ResourceType",
	"CUsharedconfig": "SharedConfig",
	"CUsurfref":      "SurfRef",
	"CUtexref":       "TexRef",
	"CUuuid":         "UUID",

	// A function has the name.
	"CUDA_MEMCPY2D":      "Memcpy2DParams",
	"CUDA_MEMCPY3D":      "Memcpy3DParams",
	"CUDA_MEMCPY3D_PEER": "Memcpy3DPeerParams",
	"CUmem_advise":       "MemAdvice",

	// A constant has the name.
	"CUCoredumpGenerationFlags":                  "CoredumpFlags",
	"CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS":        "PointerAccessFlags",
	"CUDA_POINTER_ATTRIBUTE_P2P_TOKENS":          "PointerP2PTokens",
	"CUjit_cacheMode":                            "JitCacheOption",
	"CUjit_target":                               "ComputeTarget",
	"CUlibraryHostUniversalFunctionAndDataTable": "LibraryHostTable",
}

// goName turns the C name of a function, type or constant into Go's.
func goName(c string) string {
	version := versionRE.FindString(c)
	c = strings.TrimSuffix(c, version)
	if name, ok := renames[c]; ok {
		return name + camel(version)
	}
	shouted := c == strings.ToUpper(c)
	for _, prefix := range []string{"CUDA_", "CU_", "CU", "cu"} {
		if rest, ok := strings.CutPrefix(c, prefix); ok {
			c = rest
			break
		}
	}
	if shouted {
		c = lowerLetters(c)
	}
	return camel(c + version)
}

// lowerLetters lowers every letter that does not follow a digit, so that 2D and P2P survive.
func lowerLetters(s string) string {
	out := []rune(s)
	for i, r := range out {
		if i == 0 || !unicode.IsDigit(out[i-1]) {
			out[i] = unicode.ToLower(r)
		}
	}
	return string(out)
}

// camel drops underscores and starts each word with a capital.
func camel(s string) string {
	var b strings.Builder
	for word := range strings.SplitSeq(s, "_") {
		if word != "" {
			b.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	return b.String()
}

// paramName turns a C parameter's name into one that is free in a wrapper.
func paramName(c string) string {
	name := camel(c)
	name = strings.ToLower(name[:1]) + name[1:]
	if token.IsKeyword(name) || types.Universe.Lookup(name) != nil {
		name += "_"
	}
	return name
}
