package document

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

// A question is one of the paper's, with the way to answer it from sweeps.
type question struct {
	text, claim string
	tables      []int // whose sweeps answer it
	answer      func([]ground) answer
}

// An answer is computed from stored measurements alone.
type answer struct {
	gists     []string // the answer in short
	sentences []string
	evidence  []tables.Table
}

func (a *answer) say(format string, args ...any) {
	a.sentences = append(a.sentences, fmt.Sprintf(format, args...))
}

func (a *answer) judge(contests ...contest) {
	for _, c := range contests {
		a.sentences = append(a.sentences, c.sentences()...)
	}
}

// lead makes contests part of the short answer.
func (a *answer) lead(contests ...contest) {
	for _, c := range contests {
		if gist := c.gist(); gist != "" {
			a.gists = append(a.gists, gist)
		}
	}
}

var questions = []question{
	{"Do the gradients conflict, and does PCGrad help?",
		"The paper finds frequent conflicts, and RMF-MT ahead of RMF on every dataset but Volcano.", []int{1, 2, 3}, conflicts},
	{"Is one step competitive?",
		"The paper finds RMF comparable with its strongest baseline, G-LSD, and far ahead of RFM at 1 NFE.", []int{1, 2, 3}, oneStep},
	{"Does guidance work?",
		"The paper finds that labels steer the samples, and that guidance lowers the MMD to the whole mixture too.", []int{4}, guidance},
	{"Does it scale with dimension?",
		"The paper finds RMF ahead of RFM and EMF in every dimension, and EMF much worse at 64 and 128.", []int{5}, dimension},
}

// A ground is one dataset of a sweep.
type ground struct {
	sweep *summary.Summary
	data  store.Data
	place string
}

func grounds(parts []*summary.Summary) (all []ground) {
	for _, s := range parts {
		for _, d := range s.Data {
			all = append(all, ground{s, d, tables.DataTitle(d)})
		}
	}
	return all
}

// best returns the cell of some methods with the best validation score, so that
// no rival is picked by its test score. Cells with diverged seeds come last.
func (g ground) best(methods ...string) (summary.Cell, bool) {
	cells := slices.DeleteFunc(slices.Clone(g.sweep.Cells), func(c summary.Cell) bool {
		return c.Dataset != g.data.Name || c.Outside || len(c.Done)+len(c.Diverged) == 0 || !slices.Contains(methods, c.Method)
	})
	if len(cells) == 0 {
		return summary.Cell{}, false
	}
	score := func(c summary.Cell) float64 {
		if s := c.Stat(g.sweep.Selector()); s.Finite() && len(c.Diverged) == 0 {
			return s.Mean
		}
		return math.Inf(1)
	}
	return slices.MinFunc(cells, func(a, b summary.Cell) int { return cmp.Compare(score(a), score(b)) }), true
}

// paperMetric is the MMD that the paper reports on a dataset.
func (g ground) paperMetric() string {
	if g.data.Manifold == "torus" {
		return "mmd_marginal"
	}
	return "mmd"
}

// paperMeasure describes paperMetric.
func paperMeasure(all []ground) string {
	if slices.ContainsFunc(all, func(g ground) bool { return g.paperMetric() != "mmd" }) {
		return "MMD (marginal on tori, as published)"
	}
	return "MMD"
}

const fineMeasure = "fine-scale MMD"

func conflicts(all []ground) (a answer) {
	var shares, cosines span
	sign := contest{}
	coarse := contest{subject: "RMF-MT", rival: "RMF", measure: paperMeasure(all)}
	fine := contest{subject: "RMF-MT", rival: "RMF", measure: fineMeasure}
	for _, g := range all {
		mt, ok := g.best("rmf-mt")
		if !ok {
			continue
		}
		shares.add(g.place, mt.Stat("conflict_share"), 100)
		if cosine := mt.Stat("cosine_mean"); cosine.Finite() {
			cosines.add(g.place, cosine, 1)
			sign.add(g.place, summary.Difference{Interval: cosine.Interval(summary.Confidence)}, 0)
		}
		if plain, ok := g.best("rmf"); ok {
			coarse.enter(g.place, mt, plain, g.paperMetric())
			fine.enter(g.place, mt, plain, "mmd_fine")
		}
	}
	if len(shares) > 0 && len(cosines) > 0 {
		var clauses []string
		for i, word := range []string{"negative", "within noise of zero", "positive"} {
			if places := sign.places(func(b bout) bool { return b.Bounded() && b.Sign() == i-1 }); places != "" {
				clauses = append(clauses, word+" on "+places)
			}
		}
		a.gists = append(a.gists, fmt.Sprintf("The gradients conflict in %.0f%% of RMF-MT's steps, on average over datasets.", shares.mean()))
		a.say("RMF-MT's two gradients conflict in %s of the steps, and their mean cosine is %s.", shares.text("%.0f%%"), cosines.text("%+.2f"))
		if clauses != nil {
			a.say("Over seeds, the mean cosine is %s.", strings.Join(clauses, "; "))
		}
	}
	a.lead(coarse)
	a.judge(coarse, fine)
	a.evidence = coarse.evidence()
	return a
}

func oneStep(all []ground) (a answer) {
	const subject, strongest = "RMF or RMF-MT", "the best baseline"
	var floors, fineFloors span
	coarse := contest{subject: subject, rival: strongest, measure: paperMeasure(all)}
	fine := contest{subject: subject, rival: strongest, measure: fineMeasure}
	euler := contest{subject: subject, rival: "RFM at 1 NFE", measure: paperMeasure(all)}
	fitted := contest{subject: subject, rival: "a fitted mixture, which has no network", measure: fineMeasure}
	longer := map[int]*contest{}
	for _, g := range all {
		ours, ok := g.best("rmf", "rmf-mt")
		if !ok {
			continue
		}
		for metric, ratios := range map[string]*span{"mmd": &floors, "mmd_fine": &fineFloors} {
			if floor, _ := g.sweep.Reference(g.data.Name, metric+"_floor"); floor > 0 {
				ratios.add(g.place, ours.Stat(metric), 1/floor)
			}
		}
		if rival, ok := g.best("rct", "g-psd", "g-esd", "g-lsd", "emf"); ok {
			coarse.enter(g.place, ours, rival, g.paperMetric())
			fine.enter(g.place, ours, rival, "mmd_fine")
		}
		if mixture, ok := g.best("mixture"); ok {
			fitted.enter(g.place, ours, mixture, "mmd_fine")
		}
		rfm, ok := g.best("rfm")
		if !ok {
			continue
		}
		euler.enter(g.place, ours, rfm, g.paperMetric())
		if n := slices.Max(append(tables.Evaluations(g.sweep.Metrics()), 1)); n > 1 {
			if longer[n] == nil {
				longer[n] = &contest{subject: subject + " at 1 NFE", rival: fmt.Sprintf("RFM at %d NFE", n), measure: fineMeasure}
			}
			longer[n].add(g.place, summary.Compare(rfm, "mmd_fine_nfe"+strconv.Itoa(n), ours, "mmd_fine"), 0)
		}
	}
	if len(floors) > 0 && len(fineFloors) > 0 {
		a.say("Validation chooses between RMF and RMF-MT on each dataset, and likewise the best baseline among the RCT, GFM and EMF runs. At 1 NFE the choice scores %s times the floor, "+
			"which is a perfect sampler's MMD; at the fine scale, %s times.", floors.text("%.2f"), fineFloors.text("%.2f"))
	}
	a.lead(coarse, euler)
	a.judge(coarse, fine, fitted, euler)
	for _, n := range slices.Sorted(maps.Keys(longer)) {
		a.judge(*longer[n])
	}
	a.evidence = coarse.evidence()
	return a
}

func guidance(all []ground) (a answer) {
	for _, g := range all {
		cells := g.sweep.Only(func(c summary.Cell, d store.Data) bool { return d.Key == g.data.Key && !c.Outside }).Cells
		for _, guided := range cells {
			if len(guided.Done) > 0 && tables.Guided(guided) {
				steer(&a, g, guided, cells)
			}
		}
	}
	return a
}

// steer sets guided samples against those of an unconditional network of the
// same method, or else against the guided network's own without a label.
func steer(a *answer, g ground, guided summary.Cell, cells []summary.Cell) {
	name := tables.GuidedName(guided)
	classes := contest{subject: "guided " + name, rival: "its samples without a label", measure: "MMD to a class", kind: "classes"}
	rival, prefix := guided, "mmd_unguided"
	if i := slices.IndexFunc(cells, func(c summary.Cell) bool {
		return len(c.Done) > 0 && c.Method == guided.Method && !tables.Guided(c)
	}); i >= 0 {
		rival, prefix, classes.rival = cells[i], "mmd", "the unconditional network"
	}
	uniform := contest{subject: classes.subject, rival: "uniform noise", measure: classes.measure, kind: classes.kind}
	var gains, floors span
	for _, class := range g.data.Classes {
		d := summary.Compare(rival, prefix+"_class_"+class, guided, "mmd_class_"+class)
		classes.add(class, d, 0)
		uniform.add(class, summary.Compare(guided, "mmd_class_"+class+"_noise", guided, "mmd_class_"+class), 0)
		if d.B.Mean > 0 {
			gains.add(class, d.A, 1/d.B.Mean)
		}
		if floor, _ := g.sweep.Reference(g.data.Name, "mmd_class_"+class+"_floor"); floor > 0 {
			floors.add(class, d.B, 1/floor)
		}
	}
	if len(gains) > 0 && len(floors) > 0 {
		a.say("On %s, a label divides %s's MMD to its class by %s, and leaves it at %s times the floor.", g.place, name, gains.text("%.1f"), floors.text("%.1f"))
	}
	mixture := contest{subject: classes.subject, rival: classes.rival, measure: "MMD to the whole mixture"}
	with, published := tables.Published("guided", "mmd", g.data.Name)
	without, _ := tables.Published("unconditional", "mmd", g.data.Name)
	order := 0
	if published && prefix == "mmd" {
		order = cmp.Compare(with, without)
	}
	mixture.add(g.place, summary.Compare(rival, prefix, guided, "mmd"), order)
	a.lead(classes)
	a.judge(classes, uniform, mixture)
	a.evidence = append(a.evidence, classes.evidence()...)
}

func dimension(all []ground) (a answer) {
	slices.SortStableFunc(all, func(x, y ground) int { return cmp.Compare(x.data.Ambient, y.data.Ambient) })
	var shares []string
	uniform := contest{subject: "RMF", rival: "uniform noise", measure: "MMD", kind: "spheres"}
	for i, g := range all {
		all[i].place = fmt.Sprint("d = ", g.data.Ambient)
		ours, ok := g.best("rmf")
		if !ok {
			continue
		}
		// The noise level is a constant of the split, so it is the same for every seed.
		uniform.add(all[i].place, summary.Compare(ours, "mmd_noise", ours, "mmd"), 0)
		if share := ours.Stat("in_band"); share.Finite() {
			shares = append(shares, fmt.Sprintf("%.0f%% at %s (uniform noise: %.0f%%)", 100*share.Mean, all[i].place, 100*ours.Stat("in_band_noise").Mean))
		}
	}
	if len(shares) > 0 {
		a.gists = append(a.gists, fmt.Sprintf("On the largest sphere, the share of RMF's samples inside the band is %s.", shares[len(shares)-1]))
		a.say("The share of RMF's samples inside the band is %s.", words.List(shares))
	}
	a.judge(uniform)
	for _, method := range []string{"emf", "rfm"} {
		mmd := contest{subject: "RMF", rival: strings.ToUpper(method), measure: "MMD", kind: "spheres"}
		band := contest{subject: "RMF", rival: mmd.rival, measure: "the share inside the band", kind: "spheres", higherWins: true}
		for _, g := range all {
			ours, has := g.best("rmf")
			if rival, ok := g.best(method); has && ok {
				mmd.enter(g.place, ours, rival, "mmd")
				band.enter(g.place, ours, rival, "in_band")
			}
		}
		a.lead(band)
		a.judge(mmd, band)
	}
	return a
}
