package randprog

import "strconv"

func (g *generator) branch() {
	if g.chance(50) {
		g.emit("if $0 {\n$1}", g.condition(g.depth), g.body())
	} else {
		g.emit("if $0 {\n$1} else {\n$2}", g.condition(g.depth), g.body(), g.body())
	}
}

func (g *generator) switchStatement() {
	cases := &node{isList: true}
	tagged := g.chance(70)
	n := 2 + g.IntN(3)
	for i := range n {
		head := text("case " + strconv.Itoa(i) + oneOf(g, "", ", "+strconv.Itoa(i+5)) + ":")
		if !tagged {
			head = text("case $0:", g.condition(0))
			g.mayPanic = true
		}
		if i == n-1 && g.chance(60) {
			head = text("default:")
		}
		body := g.scope(func() {
			g.jumps = append(g.jumps, "break")
			g.write(1)
		})
		if i < n-1 && g.chance(20) {
			body = text("$0fallthrough\n", body)
		}
		cases.kids = append(cases.kids, text("$0\n$1", head, body))
	}
	if tagged {
		g.emit("switch $0 {\n$1}", g.smallInt(), cases)
	} else {
		g.emit("switch {\n$0}", cases)
	}
}

// jump leaves a loop, a block or the function under a condition.
func (g *generator) jump() {
	switch {
	case len(g.jumps) > 0 && g.chance(85):
		g.emit("if $0 { "+oneOf(g, g.jumps...)+" }", g.condition(1))
	case g.chance(40):
		g.emit("if $0 {\n$1}", g.condition(1), g.scope(func() { g.emit("$0", g.leave()) }))
	default:
		g.assign()
	}
}

func (g *generator) label() string { return g.name("L") + "x" }

func (g *generator) forwardGoto() {
	label := g.label()
	g.emit("{\n$0}\n"+label+": ;", g.scope(func() {
		g.jumps = append(g.jumps, "goto "+label)
		g.write(1)
		g.jump()
		g.write(2)
	}))
}

func (g *generator) explicitPanic() {
	cond := g.expand(oneOf(g, "$i == 7", "$u & 15 == 3", "uint($i) >= uint($j + 8)", "$b && $i > 5", "$i - $j < -9 || $i + $j > 14", "$i*$j > 40", "$i + $x < $y && $j > 8", "$c + $i*$d < $c"), tInt, 0)
	g.emit("if $0 {\n$1}", cond, g.scope(func() {
		if g.chance(40) {
			g.emit(`panic("100% wrong")`)
		} else {
			g.emit("panic($0)", g.expr(g.intType(), 1))
		}
	}))
}
