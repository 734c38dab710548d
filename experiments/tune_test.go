package experiments

import (
	"slices"
	"strings"
	"testing"
)

const tuned = `methods = ["rmf", "rfm", "mixture", "mine"]
datasets = "blobs"
seeds = [0, 1]
[tune]
trials = 4
train.lr = { log = [1e-4, 2e-2] }
train.equal = [0.25, 0.75]
[method.mine]
command = ["mine"]
params = { width = [64, 128], rate = { log = [1e-4, 1e-2] }, kind = "a" }
`

func trials(p *Plan, method string) (runs []Run) {
	for _, run := range p.Runs {
		if run.Trial && run.Method == method {
			runs = append(runs, run)
		}
	}
	return runs
}

func TestEveryMethodGetsTheSameTrials(t *testing.T) {
	p := load(t, tuned)
	equal(t, len(p.Runs), 3*4*(1+2)+2) // mixture reads no tuned setting
	rmf, rfm, mine := trials(p, "rmf"), trials(p, "rfm"), trials(p, "mine")
	equal(t, []string{rmf[0].Variant, rfm[0].Variant, mine[0].Variant}, []string{"train.equal=0.5, train.lr=0.005", "train.lr=0.005", "params.rate=0.001, params.width=64"})
	more := trials(load(t, tuned, "tune.trials=9"), "rmf")
	for i, trial := range rmf {
		rate := trial.Settings.Train.LR
		equal(t, []any{rfm[i].Settings.Train.LR, more[i].Variant, trial.Seed, rate >= 1e-4 && rate <= 2e-2}, []any{rate, trial.Variant, int64(trialSeed), true})
		equal(t, mine[i].Settings.Params["kind"], "a")
	}
	equal(t, len(trials(load(t, tuned, "train.lr=1e-3"), "rmf")), 3) // the default and both shares
	reloads(t, p)
}

func TestChosenSettingsLoadAsTheyWere(t *testing.T) {
	p := load(t, tuned)
	chosen := []Run{trials(p, "rmf")[2], trials(p, "rfm")[1], trials(p, "mine")[3]}
	var text strings.Builder
	equal(t, p.WriteChosen(&text, chosen), nil)
	again := load(t, text.String())
	equal(t, len(again.Runs), 4*2)
	for _, want := range chosen {
		got := again.Runs[slices.IndexFunc(again.Runs, func(r Run) bool { return r.Method == want.Method })]
		equal(t, got.Settings.Flat(), want.Settings.Flat())
	}
}

func TestDatasetsWithTheSameWinnerShareAnOverride(t *testing.T) {
	p := load(t, tuned, "methods=rmf", "datasets=[blobs,fire,rna]", "seeds=0")
	all := trials(p, "rmf")
	var text strings.Builder
	equal(t, p.WriteChosen(&text, []Run{all[1], all[4+2], all[8+1]}), nil)
	equal(t, strings.Count(text.String(), "[[override]]"), 2)
	rate := func(r Run) any { return r.Settings.Train.LR }
	equal(t, each(load(t, text.String()), rate), each(&Plan{Runs: []Run{all[1], all[2], all[1]}}, rate))
}

func TestStepsAndABudgetReplaceEachOther(t *testing.T) {
	const text = one + "train.budget = 9\n[[override]]\nmethods = 'emf'\ntrain.steps = 7"
	budget := func(r Run) any { return r.Settings.Train.Budget }
	equal(t, each(load(t, text, "methods=[rmf,emf]"), budget), "9; 0")
	equal(t, each(load(t, text, "methods=[rmf,emf]", "train.steps=5"), budget), "0; 0")
	equal(t, each(load(t, text, "methods=[rmf,emf]", "train.budget=5"), budget), "5; 5")
}

func TestATrialGetsTheSettingsThatOnlyItReads(t *testing.T) {
	const text = "methods = 'rmf'\ndatasets = 'blobs'\nprior.components = 64\ntrain.steps = 20\n[tune]\nprior.kind = 'mixture'\ntrain.steps = 2000"
	trial := trials(load(t, text), "rmf")[1].Settings
	equal(t, []int{trial.Prior.Components, trial.Train.Warmup}, []int{64, 100})
}
