package main

// charts returns a chart for each kind of work, by the name of its file.
func (r *run) charts() map[string]chart {
	return map[string]chart{
		"layout.svg":     r.floorChart(r.table("").onDevice(), layoutPeers),
		"algorithms.svg": r.floorChart(r.table("").where(timing.IsAlgorithm), algorithmPeers),
		"kernels.svg":    r.kernelChart(),
		"transfers.svg":  r.transferChart(),
	}
}

func (r *run) floorChart(s sample, peers []peer) chart {
	ch := chart{
		title: "Time as a multiple of a plain device copy, on an " + r.card(), lowest: 0.5, highest: 32,
		series: []series{{"purecuda", ourColour}},
	}
	for _, p := range peers {
		ch.series = append(ch.series, series{p.title, p.colour})
	}
	for _, t := range s {
		row := chartRow{t.Name, []float64{t.micros / t.floor}}
		for _, p := range peers {
			row.ratios = append(row.ratios, t.peers[p]/t.floor)
		}
		ch.rows = append(ch.rows, row)
	}
	return ch
}

func (r *run) kernelChart() chart {
	ch := chart{
		title: "Time as a multiple of the same kernel's in CUDA C++, on an " + r.card(), lowest: 0.25, highest: 2,
		series: []series{{"Go", ourColour}, {"Go, unchecked", "#e69f00"}},
	}
	for _, row := range r.kernelRows() {
		ch.rows = append(ch.rows, chartRow{row.label(), []float64{row.values["checked"], row.values["unchecked"]}})
	}
	return ch
}

func (r *run) transferChart() chart {
	ch := chart{
		title: "Time of a copy with a plain slice as a multiple of one with pinned memory, on an " + r.card(), lowest: 0.5, highest: 32,
		series: []series{{"up", ourColour}, {"down", "#56b4e9"}, {"the driver's, up", "#999999"}, {"the driver's, down", "#e69f00"}},
	}
	for _, row := range r.goBenches["transfers"].with("Copies", "up/pinned") {
		up, down := 1/row.values["up/pinned"], 1/row.values["down/pinned"]
		ch.rows = append(ch.rows, chartRow{row.label(), []float64{up, down, up * row.values["up/driver"], down * row.values["down/driver"]}})
	}
	return ch
}
