package tables

import (
	"slices"
	"strconv"
	"strings"
)

// A publication is one of the tables of Zhong et al., "Riemannian MeanFlow for
// One-Step Generation on Manifolds" (arXiv 2603.10718), with its figures as printed.
type publication struct {
	number  int
	metric  string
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
	departs = " Our αRMF follows their Eq. 56, and our G-ESD its definition; the authors' code departs from both."
)

var publications = []publication{
	{1, "mmd", earth, []string{
		"rfm    | 0.351 | 0.309 | 0.272 | 0.377",
		"rct    | 0.155 | 0.053 | 0.086 | 0.080",
		"g-psd  | 0.139 | 0.045 | 0.067 | 0.046",
		"g-esd  | 0.184 | 0.178 | 0.178 | 0.196",
		"g-lsd  | 0.115 | 0.032 | 0.065 | 0.027",
		"rmf    | 0.092 | 0.042 | 0.068 | 0.042",
		"rmf-mt | 0.102 | 0.035 | 0.048 | 0.032",
	}, oneSet + departs},
	{2, "mmd_marginal", torsions, []string{
		"rfm    | 0.45 | 0.27 | 0.52 | 0.47 | 0.68",
		"rct    | 0.01 | 0.04 | 0.05 | 0.06 | 0.11",
		"g-psd  | 0.11 | 0.05 | 0.07 | 0.08 | 0.14",
		"g-esd  | 0.29 | 0.13 | 0.44 | 0.26 | 0.45",
		"g-lsd  | 0.02 | 0.03 | 0.04 | 0.05 | 0.08",
		"rmf    | 0.11 | 0.04 | 0.09 | 0.09 | 0.20",
		"rmf-mt | 0.04 | 0.03 | 0.04 | 0.05 | 0.07",
	}, "The paper's text defines the geodesic kernel, but the authors' code computes this marginal one. Their G-ESD code departs from its definition, which ours follows."},
	{3, "mmd", "cone fisher line swiss-roll", []string{
		"rfm    | 0.311 | 0.154 | 0.095 | 0.346",
		"rct    | 0.096 | 0.071 | 0.051 | 0.082",
		"g-lsd  | 0.044 | 0.073 | 0.037 | 0.032",
		"rmf    | 0.057 | 0.076 | 0.038 | 0.080",
		"rmf-mt | 0.049 | 0.039 | 0.035 | 0.061",
	}, "The generator of their Cone, Fisher and Line is unpublished, so figures on stand-ins for those do not compare."},
	{4, "mmd", "so3-mixture", []string{"unconditional | 0.439", "guided | 0.234"},
		"The paper does not say whether its model was RMF or RMF-MT."},
	{4, "mmd_class_cone", "so3-mixture", []string{"guided | 0.115"}, ""},
	{4, "mmd_class_fisher", "so3-mixture", []string{"guided | 0.159"}, ""},
	{4, "mmd_class_swiss-roll", "so3-mixture", []string{"guided | 0.546"}, ""},
	{5, "mmd", bands, []string{
		"emf | 0.193 | 0.154 | 0.108 | 0.115 | 0.150 | 0.159 | 0.357",
		"rfm | 0.088 | 0.080 | 0.073 | 0.054 | 0.040 | 0.037 | 0.031",
		"rmf | 0.066 | 0.056 | 0.055 | 0.038 | 0.035 | 0.028 | 0.026",
	}, "From 32 coordinates up, uniform noise scores as well as the published models."},
	{5, "epochs_to_converge", bands, []string{
		"emf | 50 | 32 | 60 | 51 | 50 | 132 | > 400",
		"rfm | 18 | 16 | 2  | 2  | 2  | 2   | 2",
		"rmf | 18 | 10 | 6  | 6  | 6  | 4   | 6",
	}, "Theirs is the epoch at which a method reached its score."},
	{6, "mmd", earth, []string{
		"rmf       | 0.092 | 0.042 | 0.068 | 0.042",
		"rmf-mt    | 0.102 | 0.035 | 0.048 | 0.032",
		"alpha-rmf | 0.106 | 0.051 | 0.061 | 0.043",
		"irmf      | 0.108 | 0.039 | 0.060 | 0.037",
	}, oneSet + departs},
	{7, "steps_per_second", anyDataset, []string{"rmf | 8.27", "rmf-mt | 6.42", "g-lsd | 3.60"},
		"The paper names no dataset for these, and timed its own hardware and network: only the ratios compare."},
	{8, "nll", earth, []string{
		"RDM    | -6.61 ± 0.97 | -0.40 ± 0.05  | 0.43 ± 0.07   | -1.38 ± 0.05",
		"rfm    | -7.93 ± 1.67 | -0.28 ± 0.08  | 0.42 ± 0.05   | -1.86 ± 0.11",
		"g-lsd  | -4.96 ± 0.68 | -0.93 ± 0.01  | -0.38 ± 0.33  | -2.14 ± 0.42",
		"g-psd  | -3.50 ± 0.22 | -0.63 ± 0.13  | -0.76 ± 0.13  | -2.48 ± 0.71",
		"g-esd  | -4.49 ± 0.20 | -0.67 ± 0.08  | -0.88 ± 0.38  | -2.29 ± 0.08",
		"rmf    | -3.73 ± 0.41 | -1.08 ± 0.09  | -0.72 ± 0.11  | -2.24 ± 0.30",
		"rmf-mt | -5.60 ± 1.15 | -1.38 ± 0.161 | -0.907 ± 0.11 | -2.75 ± 0.287",
	}, trace},
	{9, "nll", torsions, []string{
		"RDM    | 1.04 ± 0.012 | 1.97 ± 0.012 | 0.12 ± 0.011 | 1.24 ± 0.004  | -3.70 ± 0.592",
		"rfm    | 1.01 ± 0.025 | 1.90 ± 0.055 | 0.15 ± 0.027 | 1.18 ± 0.055  | -5.20 ± 0.067",
		"g-lsd  | 0.99 ± 0.05  | 1.99 ± 0.02  | 0.24 ± 0.07  | 1.11 ± 0.02   | -4.15 ± 0.09",
		"g-psd  | 0.95 ± 0.02  | 1.94 ± 0.03  | 0.08 ± 0.04  | 1.10 ± 0.04   | -4.40 ± 0.13",
		"g-esd  | 0.99 ± 0.04  | 1.95 ± 0.01  | 0.19 ± 0.04  | 1.10 ± 0.02   | -4.61 ± 0.07",
		"rmf    | 0.97 ± 0.01  | 1.97 ± 0.01  | 0.21 ± 0.04  | 1.02 ± 0.04   | -3.79 ± 0.09",
		"rmf-mt | 0.993 ± 0.41 | 2.04 ± 0.11  | 0.19 ± 0.06  | 1.084 ± 0.022 | -4.68 ± 0.21",
	}, ""},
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

// at returns a figure, or nothing. A row with a single figure has it in every column.
func (p publication) at(row, dataset string) string {
	column := slices.Index(strings.Fields(p.columns), dataset)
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

func lookUp(row, metric, dataset string) (string, publication) {
	for _, p := range publications {
		if p.metric == metric {
			if figure := p.at(row, dataset); figure != "" {
				return figure, p
			}
		}
	}
	return "", publication{}
}

// isPublished reports whether the paper has figures for a column.
func isPublished(c column) bool {
	figure, _ := lookUp("rmf", c.metric, c.data.Name)
	return figure != ""
}

// Published returns the paper's mean for a method, if it gives one.
func Published(method, metric, dataset string) (float64, bool) {
	figure, _ := lookUp(method, metric, dataset)
	mean, _, _ := strings.Cut(figure, " ± ")
	v, err := strconv.ParseFloat(mean, 64)
	return v, err == nil
}

const publishedNote = `The “paper” columns are the figures of Zhong et al. (arXiv 2603.10718), from their own settings (Tables 10 and 11).`

// addPublished sets the figures beside the measured rows, and adds a row for each
// method that only the paper's table has.
func (p panel) addPublished(t *Table, measured [][]Cell) {
	t.Notes = slices.Clone(t.Notes)
	fill := func(r panelRow, cells []Cell) (found bool) {
		for i, c := range p.columns {
			figure, from := lookUp(r.published, r.shows(c), c.data.Name)
			if figure == "" {
				continue
			}
			cells[i+1].Paper, found = figure, true
			for _, note := range []string{publishedNote, from.caveat} {
				if note != "" && !slices.Contains(t.Notes, note) {
					t.Notes = append(t.Notes, note)
				}
			}
		}
		return found
	}
	for i, r := range p.rows {
		fill(r, measured[i])
	}
	rule := true
	for _, name := range p.publishedOnly() {
		cells := Texts(slices.Repeat([]string{absent}, len(p.columns)+1)...)
		cells[0].Text = strings.NewReplacer("ALPHA-", "α", "IRMF", "iRMF").Replace(strings.ToUpper(name))
		if fill(panelRow{published: name}, cells) {
			t.Rows = append(t.Rows, Row{Cells: cells, Rule: rule})
			rule = false
		}
	}
}

func (p panel) publishedOnly() (names []string) {
	for _, from := range publications {
		for _, line := range from.rows {
			name, _, _ := strings.Cut(line, " ")
			run := slices.ContainsFunc(p.rows, func(r panelRow) bool { return r.published == name })
			if from.number == p.number && !run && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
