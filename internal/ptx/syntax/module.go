package syntax

import (
	"fmt"
	"strconv"
	"strings"
)

type parser struct {
	lexer
	outline   bool // skip bodies and whatever is unknown
	module    Module
	location  Location
	locations map[Location]*Location // the latest .loc at each place, for inlined_at
}

// Parse returns the syntax tree of a module. Its error is an *Error.
func Parse(src []byte) (*Module, error) {
	if len(src) > MaxSourceBytes {
		return nil, &Error{1, fmt.Sprintf("the text has %d bytes, more than the limit of %d", len(src), MaxSourceBytes)}
	}
	return parse(src, false)
}

func parse(src []byte, outline bool) (*Module, error) {
	p := parser{
		lexer:     newLexer(src),
		outline:   outline,
		module:    Module{AddressSize: 32, Files: map[int]string{}, Aliases: map[string]string{}},
		locations: map[Location]*Location{},
	}
	p.version()
	for p.tok.kind != tokenEOF {
		p.topLevel()
	}
	if p.module.Target == "" {
		p.unexpected("a .target directive")
	}
	if p.err != nil {
		return nil, p.err
	}
	return &p.module, nil
}

func (p *parser) version() {
	p.expect(".version")
	major, minor, _ := strings.Cut(p.tok.text, ".")
	var errMajor, errMinor error
	p.module.Major, errMajor = strconv.Atoi(major)
	p.module.Minor, errMinor = strconv.Atoi(minor)
	if errMajor != nil || errMinor != nil {
		p.unexpected("a version such as 8.1")
	}
	p.next()
}

var linkages = map[string]Linkage{".extern": Extern, ".weak": Weak, ".common": Common, ".visible": Visible}

func (p *parser) linkage() Linkage {
	linkage := linkages[p.tok.text]
	if linkage != Local {
		p.next()
	}
	return linkage
}

func (p *parser) topLevel() {
	switch linkage := p.linkage(); {
	case p.at(".entry") || p.at(".func"):
		p.module.Functions = append(p.module.Functions, p.function(linkage))
	case isSpace(p.tok.text):
		p.module.Variables = append(p.module.Variables, p.declarations(linkage)...)
	case p.accept(".target"):
		p.target()
	case p.outline && p.at("{"):
		p.skipGroup("{", "}")
	case p.outline:
		p.next()
	default:
		p.directive()
	}
}

func (p *parser) target() {
	for more := true; more; more = p.accept(",") {
		name := p.take(tokenName, "a target such as sm_60")
		if p.module.Target == "" || strings.HasPrefix(name, "sm_") {
			p.module.Target = name
		}
	}
}

func (p *parser) directive() {
	switch {
	case p.accept(".address_size"):
		p.module.AddressSize = p.smallInteger("the address size")
	case p.accept(".section"):
		p.take(tokenDotted, "a section's name")
		p.skipGroup("{", "}")
	case p.accept(".alias"):
		alias := p.take(tokenName, "an alias")
		p.expect(",")
		p.module.Aliases[alias] = p.take(tokenName, "a function")
		p.expect(";")
	case !p.annotation():
		p.unexpected("a directive")
	}
}

// annotation parses a directive that may stand both inside and outside a body.
func (p *parser) annotation() bool {
	switch line := p.tok.line; {
	case p.accept(".file"):
		index := p.smallInteger("a file's number")
		quoted := p.take(tokenString, "a file's name")
		name, err := strconv.Unquote(quoted)
		if err != nil {
			name = strings.Trim(quoted, `"`)
		}
		p.module.Files[index] = name
		for p.accept(",") { // its time and size
			p.unary()
		}
	case p.accept(".loc"):
		p.loc(line)
	case p.accept(".pragma"):
		p.list(";", func() { p.take(tokenString, "a string") })
	default:
		return false
	}
	return true
}

// loc parses "1 20 5" and an optional ", function_name f, inlined_at 1 30 9".
func (p *parser) loc(line int) {
	place := p.place()
	loc := place
	for p.tok.line == line && p.accept(",") {
		if !p.accept("inlined_at") {
			p.expect("function_name")
			p.next()
			p.displacement()
			continue
		}
		caller := p.place()
		if loc.InlinedAt = p.locations[caller]; loc.InlinedAt == nil {
			loc.InlinedAt = &caller
		}
	}
	p.location, p.locations[place] = loc, &loc
}

func (p *parser) place() Location {
	return Location{File: p.smallInteger("a file"), Line: p.smallInteger("a line"), Column: p.smallInteger("a column")}
}

func (p *parser) function(linkage Linkage) *Function {
	f := &Function{Linkage: linkage, Line: p.tok.line, Entry: p.next().text == ".entry"}
	if p.accept(".attribute") {
		p.skipGroup("(", ")")
	}
	f.Results = p.parameters()
	f.Name = p.take(tokenName, "the function's name")
	f.Params = p.parameters()
	for p.tok.kind != tokenEOF && !p.at("{") && !p.at(";") {
		if p.at(".entry") || p.at(".func") || linkages[p.tok.text] != Local {
			return f // old compilers end a declaration without a semicolon
		}
		p.tuning(f)
	}
	switch {
	case p.accept(";"):
	case p.outline:
		f.Body = &Block{}
		p.skipGroup("{", "}")
	default:
		p.location = Location{}
		f.Body = p.block()
	}
	return f
}

func (p *parser) parameters() (params []*Declaration) {
	if p.accept("(") {
		p.list(")", func() { params = append(params, p.declarator(p.qualifiers())) })
	}
	return params
}

// tuning parses one of the directives between a function's parameters and body.
func (p *parser) tuning(f *Function) {
	if p.annotation() {
		return
	}
	switch tok := p.next(); tok.text {
	case ".maxntid":
		f.MaxThreads = p.extent()
	case ".reqntid":
		f.RequiredThreads = p.extent()
	case ".reqnctapercluster":
		f.RequiredCluster = p.extent()
	case ".minnctapersm", ".maxnctapersm", ".maxnreg", ".maxclusterrank", ".abi_preserve", ".abi_preserve_control":
		p.unary()
	case ".noreturn", ".explicitcluster":
	default:
		if !p.outline {
			p.failAt(tok.line, "want the body of %s, found %v", f.Name, tok)
		}
	}
}

func (p *parser) extent() [3]int {
	extent := [3]int{1, 1, 1}
	for i := 0; i == 0 || i < len(extent) && p.accept(","); i++ {
		extent[i] = p.smallInteger("an extent")
	}
	return extent
}
