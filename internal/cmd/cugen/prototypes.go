package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// function is one exported symbol.
type function struct {
	symbol     string
	params     []param
	deprecated bool
	since      int       // the CUDA version that introduced it
	next       *function // the version that replaced it
}

// param is a C parameter: a type name under some pointers.
type param struct {
	name, base string
	pointers   int
}

// firstWideVersion is the CUDA version that gave sizes and device pointers 64 bits, with new symbols.
const firstWideVersion = 3020

var (
	prototypeRE = regexp.MustCompile(`(\(\(deprecated\)\)\s+)?CUresult\s+(cu\w+)\s*\(([^;]*)\)\s*;`)
	paramRE     = regexp.MustCompile(`^([\w ]+?)([ *]+)(\w+)$`)
	constRE     = regexp.MustCompile(`\bconst\b`)
	perThreadRE = regexp.MustCompile(`_pt(ds|sz)$`)
	versionRE   = regexp.MustCompile(`_v\d$`)
	typedefRE   = regexp.MustCompile(`PFN_(cu\w+)_v(\d+)\)`)
)

// readFunctions returns the symbols to bind, sorted.
func readFunctions(cc *compiler) ([]*function, error) {
	families := map[string][]*function{}
	seen := map[string]bool{}
	// The header shows the versions that it has replaced only to the driver's own build.
	for _, mode := range []string{"-U", "-D"} {
		text, err := cc.gcc("", "-E", "-P", mode+"__CUDA_API_VERSION_INTERNAL")
		if err != nil {
			return nil, err
		}
		for _, m := range prototypeRE.FindAllStringSubmatch(text, -1) {
			f := &function{symbol: m[2], deprecated: m[1] != ""}
			if seen[f.symbol] || perThreadRE.MatchString(f.symbol) {
				continue
			}
			seen[f.symbol] = true
			if f.params, err = parseParams(m[3]); err != nil {
				return nil, fmt.Errorf("%s: %w", f.symbol, err)
			}
			family := versionRE.ReplaceAllString(f.symbol, "")
			families[family] = append(families[family], f)
		}
	}

	versions, err := readVersions(cc)
	if err != nil {
		return nil, err
	}
	var all []*function
	for name, family := range families {
		if err := assignVersions(family, versions[name]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, family...)
	}
	slices.SortFunc(all, bySymbol)
	return slices.DeleteFunc(all, func(f *function) bool { return f.next != nil && f.next.since == firstWideVersion }), nil
}

func bySymbol(a, b *function) int { return strings.Compare(a.symbol, b.symbol) }

func parseParams(list string) ([]param, error) {
	if strings.TrimSpace(list) == "void" {
		return nil, nil
	}
	var params []param
	for text := range strings.SplitSeq(constRE.ReplaceAllString(list, " "), ",") {
		m := paramRE.FindStringSubmatch(strings.Join(strings.Fields(text), " "))
		if m == nil {
			return nil, fmt.Errorf("cannot read the parameter %q", text)
		}
		params = append(params, param{name: m[3], base: m[1], pointers: strings.Count(m[2], "*")})
	}
	return params, nil
}

// readVersions returns, for each unversioned name, the CUDA versions that added a symbol for it.
func readVersions(cc *compiler) (map[string][]int, error) {
	text, err := cc.read("cudaTypedefs.h")
	versions := map[string][]int{}
	for _, m := range typedefRE.FindAllStringSubmatch(text, -1) {
		v, _ := strconv.Atoi(m[2]) // only digits match
		versions[m[1]] = append(versions[m[1]], v)
	}
	return versions, err
}

// assignVersions pairs the symbols cuFoo, cuFoo_v2 and so on with the versions of cuFoo, in order.
func assignVersions(family []*function, versions []int) error {
	slices.SortFunc(family, bySymbol)
	slices.Sort(versions)
	if versions = slices.Compact(versions); len(versions) != len(family) {
		return fmt.Errorf("%d symbols, but cudaTypedefs.h has the versions %v", len(family), versions)
	}
	for i, f := range family {
		f.since = versions[i]
		if i > 0 {
			family[i-1].next = f
		}
	}
	return nil
}
