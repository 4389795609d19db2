package alignment

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/purecuda/purecuda/gen/internal/lexer"
)

// lowered is the declarations in nvcc's C. It knows a type by the name of the struct or the typedef that
// it is built from, whatever pointers and arrays come with that. A type of C's own has no name.
type lowered struct {
	records   map[string]*record
	typedefs  map[string]typedef
	functions map[string][]string // the type of each parameter
}

type record struct {
	attributes
	members map[string]string // with those of its bases and anonymous members
}

type typedef struct {
	align  int
	target string
}

// attributes has the fields of the same names in cxx.Type.
type attributes struct{ align, pack int }

func parseLowered(tokens lexer.Tokens) *lowered {
	l := &lowered{map[string]*record{}, map[string]typedef{}, map[string][]string{}}
	pack := 0
	for i := 0; i < len(tokens); i = tokens.After(i) {
		switch text := tokens[i].Text; {
		case text[0] == '#':
			pack, _ = strconv.Atoi(strings.TrimFunc(text, func(r rune) bool { return !unicode.IsDigit(r) })) // 0 for pack()
		case text == "typedef":
			statement := upTo(";", tokens[i+1:])
			name, target := declaration(statement)
			if name != target {
				l.typedefs[name] = typedef{attributesOf(statement).align, target}
			}
		case (text == "struct" || text == "union") && tokens.Text(i+2) == "{":
			l.records[tokens[i+1].Text] = l.record(upTo(";", tokens[i+2:]), pack)
		case tokens[i].IsName() && tokens.Text(i+1) == "(" && l.functions[text] == nil:
			l.functions[text] = parameters(tokens[i+2:])
		}
	}
	return l
}

// record reads a definition, from its opening brace on.
func (l *lowered) record(tokens lexer.Tokens, pack int) *record {
	r := &record{attributes{attributesOf(tokens).align, pack}, map[string]string{}}
	if attributesOf(tokens[tokens.After(0):]).pack != 0 {
		r.pack = 1
	}
	for start, i := 0, 0; i < len(tokens); i++ {
		if tokens[i].Text != ";" {
			continue
		}
		name, typ := declaration(tokens[start:i])
		r.members[name], start = typ, i+1
		if base := l.records[typ]; base != nil && strings.HasPrefix(name, "__b_") {
			r.align = max(r.align, base.align)
			maps.Copy(r.members, base.members)
		}
	}
	return r
}

// parameters reads a list, from after its opening parenthesis on.
func parameters(tokens lexer.Tokens) (types []string) {
	for list := upTo(")", tokens); len(list) > 0; {
		param := upTo(",", list)
		types = append(types, append(names(param), "")[0])
		list = list[min(len(param)+1, len(list)):]
	}
	return types
}

// upTo returns the tokens before the first end that is not in brackets.
func upTo(end string, tokens lexer.Tokens) lexer.Tokens {
	i := 0
	for i < len(tokens) && tokens[i].Text != end {
		i = tokens.After(i)
	}
	return tokens[:i]
}

// declaration returns what the tokens declare, and its type.
func declaration(tokens lexer.Tokens) (name, typ string) {
	switch all := names(tokens); len(all) {
	case 0:
		return "", ""
	case 1:
		return all[0], ""
	default:
		return all[len(all)-1], all[0]
	}
}

var keywords = strings.Fields(`char const double enum float int long short signed struct union unsigned void volatile
	__const __int128 __restrict__ __val_param`)

// names lists the identifiers of a declaration, short of the parameters of a function pointer.
func names(tokens lexer.Tokens) (all []string) {
	for i := 0; i < len(tokens) && tokens[i].Text != ")"; i = max(i+1, tokens.AfterAttribute(i)) {
		if t := tokens[i]; t.IsName() && tokens.AfterAttribute(i) == i && !slices.Contains(keywords, t.Text) {
			all = append(all, t.Text)
		}
	}
	return all
}

// attributesOf returns the largest alignment that the tokens give as a number, and whether they say packed.
func attributesOf(tokens lexer.Tokens) (a attributes) {
	for i, t := range tokens {
		switch strings.Trim(t.Text, "_") {
		case "aligned", "align", "alignas":
			if n, err := strconv.Atoi(tokens.Text(i + 2)); err == nil && tokens.Text(i+1) == "(" && tokens.Text(i+3) == ")" {
				a.align = max(a.align, n)
			}
		case "packed":
			a.pack = 1
		}
	}
	return a
}
