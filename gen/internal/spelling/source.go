package spelling

import (
	"maps"
	"slices"
	"strings"
)

// source is the declarations of a preprocessed source.
type source struct {
	types map[string][]*typeName // by the last part of their names
	sites map[site][]declaration
}

// A site is a name on a line. It leaves out the file, whose path nvcc and the preprocessor write differently.
type site struct {
	line int
	name string
}

// A declaration is that of a function, a variable or a member.
type declaration struct {
	types     []spelled   // one for each parameter of a function
	scope     string      // such as "ns::Class::"
	templates []*template // those that it is in, or is; the innermost is last
}

// A typeName is what a typedef, a using or the definition of a struct declares.
type typeName struct {
	qualified string
	template  *template // nil unless its arguments are its parameters, which those of a specialisation are not
	alias     *spelled  // nil for a struct, a union or an enum
	bases     []spelled
}

// A template is the list of parameters that one starts with.
type template struct {
	names    []string
	defaults []spelled
}

// spelled is a type as the source writes it. The zero value is one that the parser does not follow, such as a decltype.
type spelled struct {
	name   string // with its qualifiers, less their template arguments; or what builtin returns
	args   []spelled
	levels int       // of pointers and arrays around it
	scope  string    // where to start looking for name
	of     *template // not nil if name starts with a parameter of that
}

// lookup returns what the name may stand for. Where the enclosing scopes do not have it, as after
// "using namespace", that is every type of a like name.
func (s *source) lookup(sp spelled) []*typeName {
	all := s.types[lastPart(sp.name)]
	those := func(keep func(qualified string) bool) []*typeName {
		return slices.DeleteFunc(slices.Clone(all), func(n *typeName) bool { return !keep(n.qualified) })
	}
	for scope := strings.Split(sp.scope, "::"); len(scope) > 0 && sp.scope != anyScope; scope = scope[:len(scope)-1] {
		scope[len(scope)-1] = sp.name
		if found := those(func(q string) bool { return q == strings.Join(scope, "::") }); len(found) > 0 {
			return found
		}
	}
	if found := those(func(q string) bool { return strings.HasSuffix(q, "::"+sp.name) }); len(found) > 0 {
		return found
	}
	return all
}

// anyScope is that of a name whose own is not known.
const anyScope = "?"

func lastPart(name string) string { return name[strings.LastIndexByte(name, ':')+1:] }

var builtinWords = strings.Fields("bool char double float int long short signed unsigned void __int128")

// builtin returns one spelling for all those of a built-in type.
func builtin(words []string) string {
	words = slices.DeleteFunc(slices.Sorted(slices.Values(words)), func(word string) bool { return word == "int" || word == "signed" })
	return strings.Join(append(words, "int"), " ")
}

// bindings are the arguments of the templates that a type is within.
type bindings map[*template][]spelled

// with adds the arguments of t, which may be nil.
func (b bindings) with(t *template, args []spelled) bindings {
	if t == nil {
		return b
	}
	more := bindings{}
	maps.Copy(more, b)
	more[t] = slices.Clone(args)
	for _, byDefault := range t.defaults[min(len(args), len(t.defaults)):] {
		more[t] = append(more[t], more.apply(byDefault))
	}
	return more
}

// apply puts the arguments in the place of the parameters. One that has none makes the type unknown.
func (b bindings) apply(sp spelled) spelled {
	if sp.of != nil {
		var arg spelled
		param, member, isMember := strings.Cut(sp.name, "::")
		if i := slices.Index(sp.of.names, param); i < len(b[sp.of]) {
			arg = b[sp.of][i]
		}
		if isMember && arg.name != "" {
			arg.name, arg.args = arg.name+"::"+member, nil
		}
		arg.levels += sp.levels
		return arg
	}
	sp.args = slices.Clone(sp.args)
	for i := range sp.args {
		sp.args[i] = b.apply(sp.args[i])
	}
	return sp
}
