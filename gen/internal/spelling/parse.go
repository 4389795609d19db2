package spelling

import (
	"slices"
	"strings"

	"github.com/purecuda/purecuda/gen/internal/lexer"
)

// maxDepth bounds the nesting of scopes, template arguments and aliases. What lies deeper is unknown.
const maxDepth = 64

// A parser reads the plain declarations outside function bodies, and passes over anything else.
type parser struct {
	*source
	tokens    lexer.Tokens
	at, depth int
	scope     string
	templates []*template
}

func parse(tokens lexer.Tokens) *source {
	p := parser{source: &source{map[string][]*typeName{}, map[site][]declaration{}}, tokens: essentials(tokens)}
	for p.peek() != "" {
		p.statements()
	}
	return p.source
}

// parseArguments reads the template arguments in a kernel's name, such as "<felt, 3>".
func parseArguments(text, scope string) []spelled {
	p := parser{tokens: essentials(lexer.Scan(text)), scope: scope}
	return p.arguments()
}

var inessential = strings.Fields(`const constexpr extern final inline mutable private protected public static typename
	virtual volatile __const __extension__ __inline __inline__ __restrict __restrict__`)

// essentials drops the attributes and the words that do not tell one type from another.
func essentials(tokens lexer.Tokens) (kept lexer.Tokens) {
	for i := 0; i < len(tokens); i = max(i+1, tokens.AfterAttribute(i)) {
		switch t := tokens[i]; {
		case t.Text == "typename" && len(kept) > 0 && tokens.Text(i+2) != "::" && tokens.Text(i+2) != "<":
			kept = append(kept, lexer.Token{Text: "class", Line: t.Line}) // as a template's parameter
		case tokens.AfterAttribute(i) == i && t.Text[0] != '#' && !slices.Contains(inessential, t.Text):
			kept = append(kept, t)
		}
	}
	return kept
}

func (p *parser) peek() string { return p.tokens.Text(p.at) }

func (p *parser) accept(texts ...string) bool {
	found := slices.Contains(texts, p.peek())
	if found {
		p.at++
	}
	return found
}

// name reads an identifier, if one is next.
func (p *parser) name() (t lexer.Token) {
	if p.at < len(p.tokens) && p.tokens[p.at].IsName() {
		t = p.tokens[p.at]
		p.at++
	}
	return t
}

// skipTo stops at one of the marks, outside any brackets, or else where the statement ends.
func (p *parser) skipTo(marks ...string) {
	for angles := 0; ; p.at = p.tokens.After(p.at) {
		switch text := p.peek(); {
		case text == "" || text == ";" || text == "}" || text == ")" || slices.Contains(marks, text) && (angles == 0 || text == "{"):
			return
		case text == "<":
			angles++
		case text == ">":
			angles = max(angles-1, 0)
		}
	}
}

// statements reads those of a scope, and its closing brace.
func (p *parser) statements() {
	for p.peek() != "" && !p.accept("}") {
		outer, start := p.templates, p.at
		p.statement()
		p.templates, p.at = outer, max(p.at, start+1)
	}
}

// block reads the scope of that name, from its opening brace on.
func (p *parser) block(name string) {
	outer, end := p.scope, p.tokens.After(p.at)
	if name != "" {
		p.scope += name + "::"
	}
	if p.depth++; p.depth < maxDepth && p.accept("{") {
		p.statements()
	}
	p.scope, p.at, p.depth = outer, end, p.depth-1
}

func (p *parser) statement() {
	p.accept(":") // of "public:"
	var own *template
	for p.accept("template") && p.peek() == "<" {
		own = p.template()
	}
	if strings.HasPrefix(p.peek(), `"`) { // of extern "C"
		if p.at++; p.peek() == "{" {
			p.block("")
		}
		return
	}
	switch {
	case p.accept("namespace"):
		if name := p.qualifiedName().name; p.peek() == "{" {
			p.block(name)
			return
		}
	case p.accept("using"):
		if name := p.name(); p.accept("=") {
			p.addAlias(name.Text, own, p.wholeType(";"))
		}
	default:
		isTypedef := p.accept("typedef")
		typ, isDefinition := p.definition(own)
		if !isDefinition {
			typ = p.baseType()
		}
		p.declarators(typ, isTypedef)
	}
	if p.skipTo("{"); p.peek() != "}" {
		p.at = p.tokens.After(p.at)
	}
}

// template reads a template's parameters, and brings them into scope.
func (p *parser) template() *template {
	t := &template{}
	p.templates = append(slices.Clip(p.templates), t)
	for p.accept("<", ",") && p.peek() != ">" {
		var name string
		var byDefault spelled
		if p.accept("class") {
			if name = p.name().Text; p.accept("=") {
				byDefault = p.wholeType(",", ">")
			}
		}
		t.names, t.defaults = append(t.names, name), append(t.defaults, byDefault)
		p.skipTo(",", ">")
	}
	p.accept(">")
	return t
}

// definition reads that of a struct, a union or an enum, if one is next.
func (p *parser) definition(own *template) (_ spelled, ok bool) {
	start, isEnum := p.at, p.accept("enum")
	if !p.accept("struct", "class", "union") && !isEnum {
		return spelled{}, false
	}
	head, n := p.qualifiedName(), &typeName{template: own}
	if head.args != nil {
		n.template = nil
	}
	for p.accept(":") || len(n.bases) > 0 && p.accept(",") {
		n.bases = append(n.bases, p.wholeType(",", "{"))
	}
	if p.peek() != "{" {
		p.at = start
		return spelled{}, false
	}
	p.block(head.name)
	if head.name == "" && p.at < len(p.tokens) && p.tokens[p.at].IsName() { // a typedef names it
		head.name = p.peek()
	}
	p.addType(head.name, n)
	return spelled{name: head.name, scope: p.scope}, true
}

func (p *parser) addType(name string, n *typeName) {
	if name != "" {
		n.qualified = p.scope + name
		p.types[lastPart(name)] = append(p.types[lastPart(name)], n)
	}
}

func (p *parser) addAlias(name string, own *template, typ spelled) {
	// "typedef struct A A" adds nothing.
	if name != lastPart(typ.name) || typ.levels > 0 || typ.args != nil {
		p.addType(name, &typeName{template: own, alias: &typ})
	}
}

// declarators reads what follows a declaration's type.
func (p *parser) declarators(base spelled, isTypedef bool) {
	for more := true; more; more = p.accept(",") {
		typ := base
		typ.levels = p.pointers()
		name := p.name()
		for p.accept("::") {
			name = p.name()
		}
		typ.levels += p.arrays()
		d := declaration{[]spelled{typ}, p.scope, p.templates}
		p.arguments() // of a specialisation
		isFunction := p.peek() == "("
		if isFunction {
			d.types = p.parameters()
		}
		if at := (site{name.Line, name.Text}); !isTypedef {
			p.sites[at] = append(p.sites[at], d)
		} else if !isFunction {
			p.addAlias(name.Text, nil, typ)
		}
		if isFunction || name.Text == "" || name.Text == "operator" {
			return
		}
		p.skipTo(",")
	}
}

func (p *parser) parameters() (types []spelled) {
	end := p.tokens.After(p.at)
	for p.accept("(", ",") && p.peek() != ")" {
		typ := p.baseType()
		typ.levels = p.pointers()
		p.name()
		types = append(types, p.ending(typ, ",", ")", "="))
		p.skipTo(",")
	}
	p.at = end
	return types
}

// wholeType reads a type up to one of the marks.
func (p *parser) wholeType(marks ...string) spelled {
	typ := p.baseType()
	typ.levels = p.pointers()
	typ = p.ending(typ, marks...)
	p.skipTo(marks...)
	return typ
}

// ending reads the axes of an array. The type is unknown unless one of the marks follows.
func (p *parser) ending(typ spelled, marks ...string) spelled {
	if typ.levels += p.arrays(); !slices.Contains(marks, p.peek()) {
		return spelled{}
	}
	return typ
}

func (p *parser) pointers() (n int) {
	for p.accept("*") {
		n++
	}
	return n
}

func (p *parser) arrays() (n int) {
	for ; p.peek() == "["; n++ {
		p.at = p.tokens.After(p.at)
	}
	return n
}

// baseType reads a type, short of its pointers and arrays.
func (p *parser) baseType() spelled {
	var words []string
	for slices.Contains(builtinWords, p.peek()) {
		words = append(words, p.name().Text)
	}
	if words != nil {
		return spelled{name: builtin(words)}
	}
	p.accept("struct", "class", "union", "enum")
	typ := p.qualifiedName()
	if p.peek() == "(" && (typ.name == "decltype" || strings.Trim(typ.name, "_") == "typeof") {
		p.at = p.tokens.After(p.at)
		return spelled{}
	}
	first, _, _ := strings.Cut(typ.name, "::")
	for _, t := range p.templates {
		if first != "" && slices.Contains(t.names, first) {
			typ.of = t
		}
	}
	return typ
}

func (p *parser) qualifiedName() spelled {
	typ := spelled{scope: p.scope}
	if p.accept("::") {
		typ.scope = ""
	}
	for {
		p.accept("template")
		typ.name += p.name().Text
		if typ.args = p.arguments(); !p.accept("::") {
			return typ
		}
		typ.name += "::"
	}
}

// arguments reads those of a template, if they are next.
func (p *parser) arguments() (args []spelled) {
	if p.depth >= maxDepth || !p.accept("<") {
		return nil
	}
	p.depth++
	for args = []spelled{}; p.peek() != ">"; {
		if args = append(args, p.wholeType(",", ">")); !p.accept(",") {
			break
		}
	}
	p.depth--
	p.accept(">")
	return args
}
