package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// Lengths are in pixels.
const (
	chartWidth, rowHeight    = 860, 16
	left, right, top, bottom = 210, 30, 70, 50
	ourColour                = "#0072b2"
)

// A chart has a row for each case, and ratios of times on a logarithmic axis.
type chart struct {
	title           string
	lowest, highest float64 // powers of two
	series          []series
	rows            []chartRow
}

// The first series is drawn as discs, and the others as rings.
type series struct{ title, colour string }

type chartRow struct {
	name   string
	ratios []float64 // one for each series; what is not above 0 was not measured
}

type canvas struct{ strings.Builder }

func (c *canvas) text(x, y float64, anchor, text string) {
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`+"\n", x, y+4, anchor, html.EscapeString(text))
}

func (c *canvas) line(x1, y1, x2, y2 float64, colour string) {
	fmt.Fprintf(c, `<path d="M%.1f %.1fL%.1f %.1f" stroke="%s"/>`+"\n", x1, y1, x2, y2, colour)
}

func (c *canvas) mark(x, y float64, colour string, filled bool) {
	fill := "none"
	if filled {
		fill = colour
	}
	fmt.Fprintf(c, `<circle cx="%.1f" cy="%.1f" r="4" fill="%s" stroke="%s" stroke-width="2"/>`+"\n", x, y, fill, colour)
}

// xOf returns the position of a ratio on the axis. One beyond the axis lies at its end.
func (ch chart) xOf(ratio float64) float64 {
	share := math.Log(ratio/ch.lowest) / math.Log(ch.highest/ch.lowest)
	return left + min(max(share, 0), 1)*(chartWidth-left-right)
}

func (ch chart) svg() string {
	var c canvas
	end := float64(top + rowHeight*len(ch.rows))
	fmt.Fprintf(&c, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%.0f" font-family="sans-serif" font-size="12">`+"\n", chartWidth, end+bottom)
	c.WriteString(`<rect width="100%" height="100%" fill="white"/>` + "\n")
	c.text(left, 18, "start", ch.title)
	for i, s := range ch.series {
		x := float64(left + 5 + 125*i)
		c.mark(x, 44, s.colour, i == 0)
		c.text(x+10, 44, "start", s.title)
	}
	for tick := ch.lowest; tick <= ch.highest; tick *= 2 {
		c.line(ch.xOf(tick), top, ch.xOf(tick), end, "#cccccc")
		c.text(ch.xOf(tick), end+12, "middle", fmt.Sprintf("%g×", tick))
	}
	c.line(ch.xOf(1), top, ch.xOf(1), end, "black")
	c.text((left+chartWidth-right)/2, end+34, "middle", "further left is faster; a mark beyond the axis lies at its end")
	for i, row := range ch.rows {
		y := top + rowHeight*(float64(i)+0.5)
		c.text(left-10, y, "end", row.name)
		c.line(left, y, chartWidth-right, y, "#eeeeee")
		for k, ratio := range slices.Backward(row.ratios) {
			if ratio > 0 && !math.IsInf(ratio, 0) {
				c.mark(ch.xOf(ratio), y, ch.series[k].colour, k == 0)
			}
		}
	}
	return c.String() + "</svg>\n"
}
