package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// The chart has a row for each case, and the ratio to the floor on a logarithmic axis. Lengths are in pixels.
const (
	chartWidth, rowHeight     = 860, 18
	left, right, top, bottom  = 160, 30, 70, 50
	lowestRatio, highestRatio = 0.5, 32.0
	ourColour                 = "#0072b2"
)

type canvas struct{ strings.Builder }

func (c *canvas) text(x, y float64, anchor, text string) {
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`+"\n", x, y+4, anchor, html.EscapeString(text))
}

func (c *canvas) line(x1, y1, x2, y2 float64, colour string) {
	fmt.Fprintf(c, `<path d="M%.1f %.1fL%.1f %.1f" stroke="%s"/>`+"\n", x1, y1, x2, y2, colour)
}

// mark draws purecuda as a disc, and a peer as a ring.
func (c *canvas) mark(x, y float64, colour string) {
	fill := "none"
	if colour == ourColour {
		fill = colour
	}
	fmt.Fprintf(c, `<circle cx="%.1f" cy="%.1f" r="4" fill="%s" stroke="%s" stroke-width="2"/>`+"\n", x, y, fill, colour)
}

// xOf returns the position of a ratio on the axis. One beyond the axis lies at its end.
func xOf(ratio float64) float64 {
	share := math.Log(ratio/lowestRatio) / math.Log(highestRatio/lowestRatio)
	return left + min(max(share, 0), 1)*(chartWidth-left-right)
}

func (r *run) chart() string {
	var c canvas
	end := float64(top + rowHeight*len(r.table))
	fmt.Fprintf(&c, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%.0f" font-family="sans-serif" font-size="12">`+"\n", chartWidth, end+bottom)
	c.WriteString(`<rect width="100%" height="100%" fill="white"/>` + "\n")
	c.text(left, 18, "start", "Time as a multiple of a plain device copy, on an "+r.card())
	for i, p := range append([]peer{{title: "purecuda", colour: ourColour}}, peers...) {
		x := float64(left + 5 + 130*i)
		c.mark(x, 44, p.colour)
		c.text(x+10, 44, "start", p.title)
	}
	for tick := lowestRatio; tick <= highestRatio; tick *= 2 {
		c.line(xOf(tick), top, xOf(tick), end, "#cccccc")
		c.text(xOf(tick), end+12, "middle", fmt.Sprintf("%g×", tick))
	}
	c.line(xOf(1), top, xOf(1), end, "black")
	c.text((left+chartWidth-right)/2, end+34, "middle", "further left is faster")
	for i, ours := range r.gpu.of(r.table) {
		y := top + rowHeight*(float64(i)+0.5)
		c.text(left-10, y, "end", ours.Name)
		c.line(left, y, chartWidth-right, y, "#eeeeee")
		if !ours.Measured() {
			continue
		}
		for _, p := range peers {
			if t := r.peers[ours.Name][p.column]; t > 0 {
				c.mark(xOf(t/ours.Floor), y, p.colour)
			}
		}
		c.mark(xOf(ours.Ratio()), y, ourColour)
	}
	return c.String() + "</svg>\n"
}
