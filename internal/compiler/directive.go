package compiler

import (
	"errors"
	"fmt"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

const directivePrefix = "//purecuda:"

// The words with which a function is marked.
const (
	verbFor      = "for"
	verbKernel   = "kernel"
	verbOperator = "operator"
)

var verbs = []string{verbFor, verbKernel, verbOperator}

// A directive is what the //purecuda: lines of one function say.
type directive struct {
	verb      string
	indices   []string
	reduce    string
	block     [3]int
	maxBlock  int
	minBlocks int
	shared    []string
	types     [][]string // the type arguments of each instance

	name, identity                                              string
	commutative, lenient, unchecked, nofma, oneEntry, operators bool
}

// An option is a word that may follow a verb. One with set takes a value after an equals sign.
type option struct {
	name  string
	verbs []string
	set   func(d *directive, value string) error
	flag  func(d *directive) *bool
}

var options = []option{
	{name: "reduce", verbs: []string{verbFor}, set: func(d *directive, v string) error { d.reduce = v; return nil }},
	{name: "block", verbs: []string{verbKernel}, set: (*directive).setBlock},
	{name: "maxblock", verbs: []string{verbKernel}, set: (*directive).setMaxBlock},
	{name: "minblocks", verbs: []string{verbKernel}, set: (*directive).setMinBlocks},
	{name: "shared", verbs: []string{verbKernel}, set: func(d *directive, v string) (err error) { d.shared, err = parseNames(v); return err }},
	{name: "operators", verbs: []string{verbKernel}, flag: func(d *directive) *bool { return &d.operators }}, // only for package algo
	{name: "identity", verbs: []string{verbOperator}, set: (*directive).setIdentity},
	{name: "commutative", verbs: []string{verbOperator}, flag: func(d *directive) *bool { return &d.commutative }},
	{name: "types", verbs: verbs, set: (*directive).setTypes},
	{name: "name", verbs: verbs, set: (*directive).setName},
	{name: "lenient", verbs: verbs, flag: func(d *directive) *bool { return &d.lenient }},
	{name: "unchecked", verbs: verbs, flag: func(d *directive) *bool { return &d.unchecked }},
	{name: "nofma", verbs: verbs, flag: func(d *directive) *bool { return &d.nofma }},
	{name: "oneentry", verbs: []string{verbKernel, verbFor}, flag: func(d *directive) *bool { return &d.oneEntry }},
}

// parseDirective parses the lines of one function, without their prefix.
// One line starts with a verb, and the others may add options.
func parseDirective(lines []string) (*directive, error) {
	d := &directive{}
	var words []string
	for _, line := range lines {
		line, _, _ = strings.Cut(line, " //")
		fields := strings.Fields(line)
		if len(fields) == 0 || !strings.HasPrefix(line, fields[0]) {
			return nil, fmt.Errorf("%s must be followed at once by for, kernel or operator", directivePrefix)
		}
		if first, _, _ := strings.Cut(fields[0], "="); slices.Contains(verbs, fields[0]) {
			var err error
			if fields, err = d.setVerb(fields); err != nil {
				return nil, err
			}
		} else if findOption(first) == nil || first == "operators" {
			return nil, fmt.Errorf("unknown directive %s%s%s", directivePrefix, fields[0], suggest(first, append(optionNames(), verbs...)))
		}
		words = append(words, fields...)
	}
	if d.verb == "" {
		return nil, fmt.Errorf("options need %sfor, kernel or operator", directivePrefix)
	}
	seen := map[string]bool{}
	for _, word := range words {
		name, _, _ := strings.Cut(word, "=")
		if seen[name] {
			return nil, fmt.Errorf("%s is given twice", name)
		}
		seen[name] = true
		if err := d.setOption(word); err != nil {
			return nil, err
		}
	}
	switch fixed := d.block != [3]int{}; {
	case fixed && d.maxBlock > 0:
		return nil, errors.New("block and maxblock exclude each other")
	case d.minBlocks > 0 && !fixed && d.maxBlock == 0:
		return nil, errors.New("minblocks needs block or maxblock")
	}
	return d, nil
}

// setVerb takes the verb and its indices, and returns the words after them.
func (d *directive) setVerb(words []string) (rest []string, err error) {
	if d.verb != "" {
		return nil, fmt.Errorf("a function cannot be marked both %s and %s", d.verb, words[0])
	}
	if d.verb = words[0]; d.verb != verbFor {
		return words[1:], nil
	}
	if len(words) < 2 || strings.Contains(words[1], "=") {
		return nil, errors.New("for needs the names of its indices, as in for i or for i,j")
	}
	if d.indices, err = parseNames(words[1]); err != nil {
		return nil, fmt.Errorf("for %s: %w", words[1], err)
	}
	if len(d.indices) > 3 {
		return nil, fmt.Errorf("for takes at most 3 indices, not %d", len(d.indices))
	}
	return words[2:], nil
}

func (d *directive) setOption(word string) error {
	name, value, hasValue := strings.Cut(word, "=")
	o := findOption(name)
	switch {
	case o == nil:
		return fmt.Errorf("unknown option %q%s", name, suggest(name, optionNames()))
	case !slices.Contains(o.verbs, d.verb):
		return fmt.Errorf("%s goes with %s, not with %s", name, o.verbs[0], d.verb)
	case o.flag != nil && hasValue:
		return fmt.Errorf("%s takes no value", name)
	case o.flag != nil:
		*o.flag(d) = true
	case value == "":
		return fmt.Errorf("%s needs a value after an equals sign, with no space", name)
	default:
		if err := o.set(d, value); err != nil {
			return fmt.Errorf("%s: %w", word, err)
		}
	}
	return nil
}

func findOption(name string) *option {
	if i := slices.IndexFunc(options, func(o option) bool { return o.name == name }); i >= 0 {
		return &options[i]
	}
	return nil
}

func optionNames() (names []string) {
	for _, o := range options {
		if o.name != "operators" { // no user means that one
			names = append(names, o.name)
		}
	}
	return names
}

// The limits of a block on every GPU.
const (
	maxBlockThreads   = 1024
	maxBlockZ         = 64
	maxResidentBlocks = 32 // on one multiprocessor
)

func (d *directive) setBlock(value string) error {
	sizes := strings.Split(value, ",")
	if len(sizes) > len(d.block) {
		return errors.New("a block has at most 3 axes")
	}
	d.block = [3]int{1, 1, 1}
	for axis, text := range sizes {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > maxBlockThreads {
			return fmt.Errorf("%q is not a number from 1 to %d", text, maxBlockThreads)
		}
		d.block[axis] = n
	}
	if d.block[0]*d.block[1]*d.block[2] > maxBlockThreads || d.block[2] > maxBlockZ {
		return fmt.Errorf("a block has at most %d threads, and %d along Z", maxBlockThreads, maxBlockZ)
	}
	return nil
}

func (d *directive) setMaxBlock(value string) (err error) {
	if d.maxBlock, err = strconv.Atoi(value); err != nil || d.maxBlock < 1 || d.maxBlock > maxBlockThreads {
		return fmt.Errorf("%q is not a number from 1 to %d", value, maxBlockThreads)
	}
	return nil
}

func (d *directive) setMinBlocks(value string) (err error) {
	if d.minBlocks, err = strconv.Atoi(value); err != nil || d.minBlocks < 1 || d.minBlocks > maxResidentBlocks {
		return fmt.Errorf("%q is not a number from 1 to %d", value, maxResidentBlocks)
	}
	return nil
}

func (d *directive) setName(value string) error {
	if !token.IsIdentifier(value) || value == "_" {
		return errors.New("that is not a Go name")
	}
	d.name = value
	return nil
}

func (d *directive) setIdentity(value string) error {
	pkg, name, qualified := strings.Cut(value, ".")
	if !token.IsIdentifier(pkg) || qualified && !token.IsIdentifier(name) {
		return errors.New("that is not the name of a function")
	}
	d.identity = value
	return nil
}

// setTypes takes instances between commas, and an instance's type arguments between colons.
func (d *directive) setTypes(value string) error {
	for _, instance := range splitOutsideBrackets(value, ',') {
		args := splitOutsideBrackets(instance, ':')
		if slices.Contains(args, "") {
			return errors.New("a type is missing; write the list with no spaces")
		}
		d.types = append(d.types, args)
	}
	return nil
}

func splitOutsideBrackets(text string, separator byte) (parts []string) {
	depth, start := 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '[':
			depth++
		case c == ']':
			depth--
		case c == separator && depth == 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

func parseNames(list string) ([]string, error) {
	names := strings.Split(list, ",")
	for i, name := range names {
		switch {
		case name == "":
			return nil, errors.New("a name is missing; write the list with no spaces")
		case !token.IsIdentifier(name):
			return nil, fmt.Errorf("%q is not a Go name", name)
		case name != "_" && slices.Contains(names[:i], name):
			return nil, fmt.Errorf("%s is named twice", name)
		}
	}
	return names, nil
}
