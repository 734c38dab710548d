package paper

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
)

// A publication is one of the paper's tables, with its figures as printed.
type publication struct {
	number  int
	metric  metric.Metric
	columns string   // dataset names, separated by spaces
	rows    []string // "name | figure | figure ..."
	caveat  string
}

const (
	earth    = "volcano earthquake flood fire"
	torsions = "general glycine proline prepro rna"
	bands    = "band-3 band-4 band-8 band-16 band-32 band-64 band-128"

	oneSet = "Ours averages many sample sets, whereas one set alone varies by about 30%; the best published figures lie at or under the floor, within that spread."
	trace  = "The authors' code takes the trace of the ambient Jacobian, which lowers the NLL on a sphere and gives a density that does not integrate to 1. " +
		"Their MeanFlow and GFM figures are therefore probably not comparable with ours; their RFM figures are."
	otherSplits = "The published NLLs are means over other splits. A figure from one split neither beats them nor loses to them: that takes resplit = true."
	departs     = " Our αRMF follows their Eq. 56, and our G-ESD its definition; the authors' code departs from both."
)

var publications = []publication{
	{1, metric.MMD, earth, []string{
		"rfm    | 0.351 | 0.309 | 0.272 | 0.377",
		"rct    | 0.155 | 0.053 | 0.086 | 0.080",
		"g-psd  | 0.139 | 0.045 | 0.067 | 0.046",
		"g-esd  | 0.184 | 0.178 | 0.178 | 0.196",
		"g-lsd  | 0.115 | 0.032 | 0.065 | 0.027",
		"rmf    | 0.092 | 0.042 | 0.068 | 0.042",
		"rmf-mt | 0.102 | 0.035 | 0.048 | 0.032",
	}, oneSet + departs},
	{2, metric.MMDMarginal, torsions, []string{
		"rfm    | 0.45 | 0.27 | 0.52 | 0.47 | 0.68",
		"rct    | 0.01 | 0.04 | 0.05 | 0.06 | 0.11",
		"g-psd  | 0.11 | 0.05 | 0.07 | 0.08 | 0.14",
		"g-esd  | 0.29 | 0.13 | 0.44 | 0.26 | 0.45",
		"g-lsd  | 0.02 | 0.03 | 0.04 | 0.05 | 0.08",
		"rmf    | 0.11 | 0.04 | 0.09 | 0.09 | 0.20",
		"rmf-mt | 0.04 | 0.03 | 0.04 | 0.05 | 0.07",
	}, "The paper's text defines the geodesic kernel, but the authors' code computes this marginal one. Their G-ESD code departs from its definition, which ours follows."},
	{3, metric.MMD, "cone fisher line swiss-roll", []string{
		"rfm    | 0.311 | 0.154 | 0.095 | 0.346",
		"rct    | 0.096 | 0.071 | 0.051 | 0.082",
		"g-lsd  | 0.044 | 0.073 | 0.037 | 0.032",
		"rmf    | 0.057 | 0.076 | 0.038 | 0.080",
		"rmf-mt | 0.049 | 0.039 | 0.035 | 0.061",
	}, "Their Cone, Fisher and Line are the files of Liu et al., whose generator is unpublished. Figures on our stand-ins for those files do not compare."},
	{4, metric.MMD, "so3-mixture", []string{"unconditional | 0.439", "guided | 0.234"},
		"The paper does not say whether its model was RMF or RMF-MT."},
	{4, metric.MMD.For("cone"), "so3-mixture", []string{"guided | 0.115"}, ""},
	{4, metric.MMD.For("fisher"), "so3-mixture", []string{"guided | 0.159"}, ""},
	{4, metric.MMD.For("swiss-roll"), "so3-mixture", []string{"guided | 0.546"}, ""},
	{5, metric.MMD, bands, []string{
		"emf | 0.193 | 0.154 | 0.108 | 0.115 | 0.150 | 0.159 | 0.357",
		"rfm | 0.088 | 0.080 | 0.073 | 0.054 | 0.040 | 0.037 | 0.031",
		"rmf | 0.066 | 0.056 | 0.055 | 0.038 | 0.035 | 0.028 | 0.026",
	}, "From 32 coordinates up, uniform noise scores as well as the published models."},
	{5, metric.EpochsToConverge, bands, []string{
		"emf | 50 | 32 | 60 | 51 | 50 | 132 | > 400",
		"rfm | 18 | 16 | 2  | 2  | 2  | 2   | 2",
		"rmf | 18 | 10 | 6  | 6  | 6  | 4   | 6",
	}, "Theirs is the epoch at which a method reached its score."},
	{6, metric.MMD, earth, []string{
		"rmf       | 0.092 | 0.042 | 0.068 | 0.042",
		"rmf-mt    | 0.102 | 0.035 | 0.048 | 0.032",
		"alpha-rmf | 0.106 | 0.051 | 0.061 | 0.043",
		"irmf      | 0.108 | 0.039 | 0.060 | 0.037",
	}, oneSet + departs},
	{7, metric.StepsPerSecond, anyDataset, []string{"rmf | 8.27", "rmf-mt | 6.42", "g-lsd | 3.60"},
		"The paper names no dataset for these, and timed its own hardware and network: only the ratios compare."},
	{8, metric.NLL, earth, []string{
		"rdm    | -6.61 ± 0.97 | -0.40 ± 0.05  | 0.43 ± 0.07   | -1.38 ± 0.05",
		"rfm    | -7.93 ± 1.67 | -0.28 ± 0.08  | 0.42 ± 0.05   | -1.86 ± 0.11",
		"g-lsd  | -4.96 ± 0.68 | -0.93 ± 0.01  | -0.38 ± 0.33  | -2.14 ± 0.42",
		"g-psd  | -3.50 ± 0.22 | -0.63 ± 0.13  | -0.76 ± 0.13  | -2.48 ± 0.71",
		"g-esd  | -4.49 ± 0.20 | -0.67 ± 0.08  | -0.88 ± 0.38  | -2.29 ± 0.08",
		"rmf    | -3.73 ± 0.41 | -1.08 ± 0.09  | -0.72 ± 0.11  | -2.24 ± 0.30",
		"rmf-mt | -5.60 ± 1.15 | -1.38 ± 0.161 | -0.907 ± 0.11 | -2.75 ± 0.287",
	}, trace + " " + otherSplits},
	{9, metric.NLL, torsions, []string{
		"rdm    | 1.04 ± 0.012 | 1.97 ± 0.012 | 0.12 ± 0.011 | 1.24 ± 0.004  | -3.70 ± 0.592",
		"rfm    | 1.01 ± 0.025 | 1.90 ± 0.055 | 0.15 ± 0.027 | 1.18 ± 0.055  | -5.20 ± 0.067",
		"g-lsd  | 0.99 ± 0.05  | 1.99 ± 0.02  | 0.24 ± 0.07  | 1.11 ± 0.02   | -4.15 ± 0.09",
		"g-psd  | 0.95 ± 0.02  | 1.94 ± 0.03  | 0.08 ± 0.04  | 1.10 ± 0.04   | -4.40 ± 0.13",
		"g-esd  | 0.99 ± 0.04  | 1.95 ± 0.01  | 0.19 ± 0.04  | 1.10 ± 0.02   | -4.61 ± 0.07",
		"rmf    | 0.97 ± 0.01  | 1.97 ± 0.01  | 0.21 ± 0.04  | 1.02 ± 0.04   | -3.79 ± 0.09",
		"rmf-mt | 0.993 ± 0.41 | 2.04 ± 0.11  | 0.19 ± 0.06  | 1.084 ± 0.022 | -4.68 ± 0.21",
	}, otherSplits},
}

// publishedSettings joins Tables 10 and 11.
var publishedSettings = publication{
	columns: earth + " " + torsions + " cone fisher line swiss-roll so3-mixture",
	rows: []string{
		"size           | 827  | 6,120 | 4,875 | 12,809 | 138,208 | 13,283 | 7,634 | 6,910 | 9,478 | 20,000 | 40,000 | 40,000 | 40,000 | 60,000",
		"network.layers | 12   | 10    | 7     | 10     | 4       | 10     | 4     | 4     | 6     | 4      | 4      | 4      | 8      | 4",
		"network.width  | 2048 | 2048  | 2048  | 2048   | 512     | 512    | 512   | 512   | 512   | 512    | 512    | 512    | 1024   | 512",
		"train.equal    | 0.75 | 0.75  | 0.75  | 0.75   | 0.75    | 0.75   | 0.75  | 0.75  | 0.75  | 0.1    | 0.1    | 0.1    | 0.1    | 0.1",
		"train.batch    | 8192 | 4096  | 8192  | 8192   | 4096    | 2048   | 2048  | 2048  | 2048  | 1024   | 1024   | 1024   | 1024   | 1024",
		"coordinates    | 3    | 3     | 3     | 3      | 2       | 2      | 2     | 2     | 7     | 9      | 9      | 9      | 9      | 9",
		"epochs         | 2000 | 700   | 700   | 600    | 5000    | 5000   | 5000  | 5000  | 2000  | 200    | 200    | 200    | 200    | 200",
		"train.lr           | 0.0005",
		"train.weight_decay | 0.01",
	},
	caveat: "The authors' code mostly uses a rate of 0.0001, stops early on validation, and repeats the smaller training sets within an epoch " +
		"(Volcano 1,550 times), so their epochs are longer than ours.",
}

// anyDataset stands for the columns of figures that belong to no dataset.
const anyDataset = "*"

// column is a dataset's place among the columns, or −1. The files of Liu et al. share theirs with our stand-ins.
func (p publication) column(dataset string) int {
	return slices.Index(strings.Fields(p.columns), cmp.Or(standIns[dataset], dataset))
}

var standIns = map[string]string{"liu-cone": "cone", "liu-fisher": "fisher", "liu-line": "line"}

// at returns a figure, or nothing. A row with a single figure has it in every column.
func (p publication) at(row, dataset string) string {
	column := p.column(dataset)
	if column < 0 && p.columns != anyDataset {
		return ""
	}
	for _, line := range p.rows {
		if fields := strings.Split(line, "|"); strings.TrimSpace(fields[0]) == row {
			return strings.TrimSpace(fields[min(max(column, 0)+1, len(fields)-1)])
		}
	}
	return ""
}

// lookUp returns the published figure for a score, or nothing. The paper's rows on labelled
// data are of one model, RMF or RMF-MT, with and without guidance.
func lookUp(s summary.Score) (string, publication) {
	c, row := s.Cell, s.Cell.Method
	if labelled(c) && len(c.Done) > 0 && (row == "rmf" || row == "rmf-mt") && s.Metric.Distance() {
		row = map[bool]string{true: "guided", false: "unconditional"}[c.Guided()]
	}
	for _, p := range publications {
		if figure := p.at(row, c.Dataset); p.metric == s.Metric && figure != "" && !c.Outside {
			return figure, p
		}
	}
	return "", publication{}
}

// publishedMean is lookUp's figure as a number, if there is one.
func publishedMean(s summary.Score) (float64, bool) {
	figure, _ := lookUp(s)
	mean, _, _ := strings.Cut(figure, " ± ")
	v, err := strconv.ParseFloat(mean, 64)
	return v, err == nil
}

const publishedNote = `The “paper” columns are the figures of Zhong et al. (arXiv 2603.10718), from their own settings (Tables 10 and 11).`

// fill fills a panel in. If the report asks, it sets the published figures beside ours, and
// adds a row for each method that only the paper's Table n has.
func (r Report) fill(p tables.Panel, n int) tables.Table {
	t := p.Table()
	if !r.Published {
		return t
	}
	beside := func(row tables.PanelRow, cells []tables.Cell) (found bool) {
		for i, column := range p.Columns {
			c, run := p.Summary.At(row.Cell, column.Data.Name)
			if !run {
				c = summary.Cell{Method: row.Cell.Method, Outside: row.Cell.Outside, Dataset: column.Data.Name}
			}
			figure, from := lookUp(summary.Score{Cell: c, Metric: row.Shows(column)})
			if figure == "" {
				continue
			}
			cells[i+1].Paper, found = figure, true
			if size := t.Rows[0].Cells; size[0].Text == tables.SizeRow {
				size[i+1].Paper = publishedSettings.at("size", c.Dataset)
			}
			t.Note(publishedNote)
			t.Note(from.caveat)
		}
		return found
	}
	rows := slices.Concat(p.Groups...)
	first := slices.IndexFunc(t.Rows, func(r tables.Row) bool { return r.Rule })
	for i, row := range rows {
		beside(row, t.Rows[first+i].Cells)
	}
	var others []tables.Row
	for _, m := range methods {
		cells := tables.Texts(append([]string{m.label}, slices.Repeat([]string{tables.Absent}, len(p.Columns))...)...)
		run := slices.ContainsFunc(rows, func(r tables.PanelRow) bool { return r.Cell.Method == m.key && !r.Cell.Outside })
		if !run && !p.Summary.Chosen && m.inTable(n) && beside(tables.PanelRow{Cell: summary.Cell{Method: m.key}}, cells) {
			others = append(others, tables.Row{Cells: cells, Rule: others == nil})
		}
	}
	t.Rows = slices.Insert(t.Rows, first+len(rows), others...)
	return t
}

func (m method) inTable(n int) bool {
	return slices.ContainsFunc(publications, func(p publication) bool {
		return p.number == n && p.at(m.key, strings.Fields(p.columns)[0]) != ""
	})
}
