// Package demangle reads the names in Itanium C++ ABI symbols, which nvcc uses
// on every platform. It covers what kernels and their types are called, and not
// function signatures or expressions.
package demangle

import (
	"strconv"
	"strings"
)

// Limits that keep a hostile symbol from taking much time or memory.
const (
	maxDepth  = 64
	maxLength = 4096
)

// Name returns the qualified name in symbol, such as "ns::scale<float,4>",
// leaving out unnamed namespaces. An unnamed type's own name is empty. Template
// arguments that it cannot read are dropped, and a symbol that it cannot read at
// all, or that is not mangled, is returned as it is.
func Name(symbol string) string {
	rest, mangled := strings.CutPrefix(symbol, "_Z")
	if !mangled {
		return symbol
	}
	p := &parser{rest: rest}
	name := p.name()
	if p.failed && name == "" {
		return symbol
	}
	return name
}

// parser consumes rest. After a failure, rest is empty, so every loop ends.
type parser struct {
	rest   string
	seen   []string // what S_, S0_, ... stand for
	depth  int
	failed bool
}

func (p *parser) fail() string {
	p.rest, p.failed = "", true
	return ""
}

func (p *parser) take(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

func (p *parser) peek(prefix string) bool { return strings.HasPrefix(p.rest, prefix) }

// more reports whether a list goes on, and consumes the E that ends it.
func (p *parser) more() bool {
	if p.rest == "" {
		p.fail()
	}
	return !p.failed && !p.take("E")
}

// until consumes and returns what comes before end, and consumes end.
func (p *parser) until(end string) string {
	before, after, ok := strings.Cut(p.rest, end)
	if !ok {
		return p.fail()
	}
	p.rest = after
	return before
}

func (p *parser) remember(name string) string {
	if len(name) > maxLength {
		return p.fail()
	}
	p.seen = append(p.seen, name)
	return name
}

// name reads a name and remembers each of its prefixes, but not the whole.
func (p *parser) name() string {
	nested := p.take("N")
	name, known := "", true // known: name is empty or remembered already
	if p.take("St") {
		name = "std"
	} else if p.peek("S") {
		name = p.substitution()
		if !nested {
			return name + p.arguments()
		}
	}
	for first := true; (nested && p.more()) || (!nested && (first || p.peek("I"))); first = false {
		if !known {
			p.remember(name)
		}
		known = false
		if p.peek("I") {
			name += p.arguments()
		} else {
			name = p.component(name)
		}
	}
	return name
}

// component reads one identifier, and returns it qualified by scope.
func (p *parser) component(scope string) string {
	p.take("L") // internal linkage
	id := ""
	if p.take("Ut") {
		p.until("_")
	} else {
		id = p.identifier()
	}
	for p.take("B") { // an ABI tag
		p.identifier()
	}
	switch {
	case p.failed:
		return ""
	case strings.HasPrefix(id, "_GLOBAL__N_"), strings.HasPrefix(id, "_INTERNAL"):
		return scope
	case scope == "":
		return id
	}
	return scope + "::" + id
}

func (p *parser) identifier() string {
	text := strings.TrimLeft(p.rest, "0123456789")
	n, err := strconv.Atoi(p.rest[:len(p.rest)-len(text)])
	if err != nil || n > len(text) {
		return p.fail()
	}
	p.rest = text[n:]
	return text[:n]
}

func (p *parser) substitution() string {
	p.take("S")
	index := uint64(0)
	if digits := p.until("_"); digits != "" {
		n, err := strconv.ParseUint(digits, 36, 16)
		if err != nil {
			return p.fail()
		}
		index = n + 1
	}
	if p.failed || index >= uint64(len(p.seen)) {
		return p.fail()
	}
	return p.seen[index]
}

// arguments reads template arguments, if there are any.
func (p *parser) arguments() string {
	if !p.take("I") {
		return ""
	}
	list := p.argumentList()
	if p.failed {
		return ""
	}
	return "<" + list + ">"
}

func (p *parser) argumentList() string {
	list := ""
	for p.more() {
		if argument := p.typeName(); argument != "" {
			list += "," + argument
		}
		if len(list) > maxLength {
			return p.fail()
		}
	}
	return strings.TrimPrefix(list, ",")
}

var builtins = map[byte]string{
	'v': "void", 'b': "bool", 'w': "wchar_t",
	'c': "char", 'a': "signed char", 'h': "unsigned char",
	's': "short", 't': "unsigned short", 'i': "int", 'j': "unsigned int",
	'l': "long", 'm': "unsigned long", 'x': "long long", 'y': "unsigned long long",
	'n': "__int128", 'o': "unsigned __int128",
	'f': "float", 'd': "double", 'e': "long double",
}

// typeName reads a type, or any other template argument.
func (p *parser) typeName() string {
	p.depth++
	defer func() { p.depth-- }()
	if p.rest == "" || p.depth > maxDepth {
		return p.fail()
	}
	if builtin, ok := builtins[p.rest[0]]; ok {
		p.rest = p.rest[1:]
		return builtin
	}
	switch {
	case p.take("J"): // a pack
		return p.argumentList()
	case p.take("L"):
		return p.literal()
	case p.take("K"):
		return p.remember("const " + p.typeName())
	case p.take("P"):
		return p.remember(p.typeName() + "*")
	case p.take("A"):
		length := p.until("_")
		return p.remember(p.typeName() + "[" + length + "]")
	case p.peek("S") && !p.peek("St"):
		name := p.substitution()
		if !p.peek("I") {
			return name
		}
		return p.remember(name + p.arguments())
	}
	return p.remember(p.name())
}

func (p *parser) literal() string {
	builtin := p.rest != "" && builtins[p.rest[0]] != ""
	typ := p.typeName()
	value := strings.Replace(p.until("E"), "n", "-", 1)
	switch {
	case typ == "bool":
		return strconv.FormatBool(value != "0")
	case builtin:
		return value
	}
	return "(" + typ + ")" + value
}
