package experiments

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rmfbench/rmfbench/bench/outside"
	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/methods"
)

const one = "methods = 'rmf'\ndatasets = 'blobs'\nseeds = 0\n"

func write(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mine.toml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, text string, sets ...string) *Plan {
	t.Helper()
	p, err := BuiltIn().Load(write(t, text), sets)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func each(p *Plan, show func(Run) any) string {
	var shown []string
	for _, r := range p.Runs {
		shown = append(shown, fmt.Sprint(show(r)))
	}
	return strings.Join(shown, "; ")
}

func spelled(r Run) any {
	return []any{r.Method, r.Dataset, r.Seed, r.Row, r.Variant, r.Trial, r.Tuned, r.Settings.Flat(), r.Settings.Score}
}

func TestDefaultsAreTheCPURecipe(t *testing.T) {
	p := load(t, "split_seed = 42")
	equal(t, []any{p.Name, len(p.Runs)}, []any{"mine", 120})
	equal(t, []string{p.Runs[0].Method, p.Runs[0].Dataset}, []string{"rmf", "volcano"})
	equal(t, p.Runs[0].Settings.Flat(), Defaults(methods.RMF).Flat())
	equal(t, p.Runs[0].Settings.Changed(), map[string]any{})
}

// A run's key leaves out the settings that have these values. To change a default, keep
// its old value in the tag `first`; a new setting is simply added here.
func TestFirstDefaultsNeverChange(t *testing.T) {
	var got []string
	for _, k := range BuiltIn().settingKeys() {
		if first, _ := k.firstDefault(); !k.scores() {
			got = append(got, fmt.Sprint(k.name, "=", first))
		}
	}
	want := strings.Fields(`
		distill.bootstrap=0 distill.cmt=0 distill.derivative=exact distill.lambda=1 distill.ramp=none distill.teacher=1
		guidance.conditional=true guidance.drop=0.1 guidance.scale=1 network.damping=0 network.fourier=0 network.frequency=32 network.kind=plain
		network.layers=6 network.width=96 prior.components=32 prior.kind=uniform prior.pairing=component rct.weight=published
		train.adaptive=0 train.optimizer=adamw train.average=0.995 train.batch=512 train.budget=0 train.clip=1 train.equal=0.5 train.final_lr=0 train.log_cosine=false
		train.lr=0.005 train.patience=0 train.precision=float32 train.steps=6000 train.time_power=1 train.times=pair train.validations=0
		train.warmup=100 train.weight_decay=0.01`)
	equal(t, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func TestShippedFilesLoadUnderEveryName(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range Names() {
		for _, spelling := range []string{name, name + ".toml", "./experiments/" + name + ".toml"} {
			if _, err := BuiltIn().Load(spelling, []string{"train.steps=1"}); err != nil {
				t.Error(err)
			}
		}
	}
	if _, err := BuiltIn().Load("cj", nil); !fault.IsInput(err) || !strings.Contains(err.Error(), `nearest is "ci"`) {
		t.Error(err)
	}
}

func TestSetBeatsOverridesWhichBeatTheFile(t *testing.T) {
	const text = `methods = ["rmf", "emf"]
datasets = ["blobs", "fire"]
seeds = [0]
train.steps = 100
[[override]]
datasets = ["fire"]
train.steps = 200
[[override]]
datasets = ["fire"]
methods = ["emf"]
train.steps = [300, 400]
[[override]]
datasets = ["rna"]
train.steps = 500
`
	steps := func(r Run) any { return r.Settings.Train.Steps }
	equal(t, each(load(t, text), steps), "100; 100; 200; 300; 400")
	equal(t, each(load(t, text, "train.steps=7"), steps), "7; 7; 7; 7")
	equal(t, each(load(t, text, "train={steps=7}", "datasets=fire"), steps), "7; 7")
}

func TestAnOverrideSkipsRuns(t *testing.T) {
	const text = "methods = ['rmf', 'rdm']\ndatasets = ['blobs', 'grasps']\nseeds = 0\n[[override]]\nmethods = 'rdm'\ndatasets = 'grasps'\nskip = true"
	p := load(t, text)
	equal(t, each(p, func(r Run) any { return r.Method + " " + r.Dataset }), "rmf blobs; rdm blobs; rmf grasps")
	reloads(t, p)
}

func TestSetTakesWhatAShellLeaves(t *testing.T) {
	p := load(t, "seeds = 'broken'", "methods=[irmf, rfm]", `datasets=["blobs"]`, "seeds=3", "train.times=logit-normal", "train.equal=.25", "name=2027-01-02")
	equal(t, each(p, func(r Run) any { return []any{r.Method, r.Seed, r.Settings.Train.Times, r.Settings.Train.Equal} }),
		"[irmf 3 logit-normal 0.25]; [rfm 3 pair 1]")
	equal(t, p.Name, "2027-01-02")
}

func TestAGridMultipliesOnlyTheMethodsThatReadIt(t *testing.T) {
	p := load(t, one+"train.equal = [0.25, 0.5, 0.25]\nrct.weight = ['published', 'constant']\ndistill.cmt = [0, 0.5]\nreport.rows = 'distill.cmt'",
		"methods=[rfm, rct, rmf-distill, rfm]", "seeds=[0, 0]")
	equal(t, each(p, func(r Run) any { return r.Method + "/" + r.Row + "/" + r.Variant }),
		"rfm//; rct//rct.weight=published; rct//rct.weight=constant; "+
			"rmf-distill/distill.cmt=0/train.equal=0.25; rmf-distill/distill.cmt=0.5/train.equal=0.25; "+
			"rmf-distill/distill.cmt=0/train.equal=0.5; rmf-distill/distill.cmt=0.5/train.equal=0.5")
	flat := p.Runs[1].Settings.Flat()
	equal(t, []any{flat["rct.weight"], flat["distill.cmt"], flat["train.equal"], flat["guidance.drop"]}, []any{"published", nil, 0.0, 0.1})
}

func TestFlatSurvivesJSON(t *testing.T) {
	flat := Defaults(methods.RMFDistill{}).Flat()
	text, _ := json.Marshal(flat)
	var back map[string]any
	equal(t, json.Unmarshal(text, &back), nil)
	equal(t, back, flat)
}

func TestOrderAndSpellingChangeNoRun(t *testing.T) {
	show := func(text string) []string {
		runs := strings.Split(each(load(t, text), spelled), "; ")
		slices.Sort(runs)
		return runs
	}
	a := "methods = ['rmf', 'emf']\nseeds = [1, 2]\nscore.nfe = [4, 2]\n[train]\nsteps = 200\nlr = [1, 0.5]\nwarmup = [100, 5, 200]\nclip = 0\n"
	b := "methods = ['emf', 'rmf']\nseeds = [2, 1]\nscore.nfe = [1, 2, 4, 4]\n[train]\nwarmup = [5, 20]\nlr = [5e-1, 1.0]\nsteps = 2e2\nclip = -0.0\n"
	want := show(a)
	equal(t, show(b), want)
	equal(t, show("\ufeff"+strings.ReplaceAll(a, "\n", "\r\n")), want)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(a)
	equal(t, show(wide), want)
}

func TestTeacherIsThePlansOwnRFM(t *testing.T) {
	p := load(t, one+"train.steps = 500\ntrain.times = 'paper'\ndistill.cmt = 2\ndistill.teacher = [1, 0.5]", "methods=[rfm, rmf-distill]")
	same, _ := p.Runs[1].Teacher()
	equal(t, spelled(same), spelled(p.Runs[0]))
	half, _ := p.Runs[2].Teacher()
	short := half.Settings.Train
	equal(t, []int{short.Steps, short.Warmup}, []int{250, 25})
}

const owned = `seeds = [0]
train.lr = [0.1, 0.2]
[dataset."<script>|x.y"]
file = "sub/a.csv"
coords = "latlon"
columns = ["lat", 3]
missing = [999, "NA"]
label = 1
[dataset.fire]
file = "b.csv"
coords = "degrees"
[method."it's mine"]
command = ["python", "mine.py"]
files = "model.py"
`

func TestOwnDataAndMethods(t *testing.T) {
	path := write(t, owned)
	dir := filepath.Dir(path)
	p, err := BuiltIn().Load(path, []string{"dataset.fire.file=here.csv"})
	if err != nil {
		t.Fatal(err)
	}
	here, _ := filepath.Abs("here.csv")
	equal(t, p.Datasets, map[string]datasets.Source{
		"<script>|x.y": {File: filepath.Join(dir, "sub", "a.csv"), Coords: "latlon", Columns: []datasets.Column{{Name: "lat"}, {Position: 3}},
			Missing: []string{"999", "NA"}, Label: datasets.Column{Position: 1}},
		"fire": {File: here, Coords: "degrees"},
	})
	equal(t, p.Programs["it's mine"].Program, outside.Program{Command: []string{"python", "mine.py"}, Files: []string{filepath.Join(dir, "model.py")}, Dir: dir})
	equal(t, each(p, func(r Run) any { return r.Method + " on " + r.Dataset }), "it's mine on <script>|x.y; it's mine on fire")
	equal(t, len(p.Runs[0].Settings.Flat()), 0)
}

// reloads checks that WriteTOML gives the same plan in another folder.
func reloads(t *testing.T, p *Plan) {
	t.Helper()
	var text bytes.Buffer
	if err := p.WriteTOML(&text); err != nil {
		t.Fatal(err)
	}
	again := load(t, text.String())
	whole := func(p *Plan) []any {
		programs := map[string]outside.Program{}
		for name, program := range p.Programs {
			programs[name] = program.Program
		}
		return []any{p.Name, each(p, spelled), p.Datasets, programs, p.Seeds, p.Report, p.Gate, p.Slurm, p.SplitSeed, p.Resplit}
	}
	equal(t, whole(again), whole(p))
}

func TestWrittenPlanIsTheSamePlan(t *testing.T) {
	reloads(t, load(t, owned+"[[override]]\nmethods = 'rmf'\ntrain = {steps = 9, batch = 8}", `methods=["rmf", "it's mine"]`, "train.steps=3", "name=other"))
}

func TestRefusals(t *testing.T) {
	thousand := "[" + strings.Repeat("1,", 1000) + "]"
	for _, c := range [][3]string{
		{"train.stpes = 1", "", `mine.toml: train.stpes: unknown key "train.stpes"; the nearest is "train.steps"`},
		{"[trian]\nsteps = 1", "", `nearest is "train.steps"`},
		{"steps = 1", "", `nearest is "train.steps"`},
		{"[train]\nseeds = [1]", "", "belongs at the top"},
		{"[[overide]]\nmethods = 'rmf'", "", `nearest is "override"`},
		{`"train.steps" = 1`, "", "without quotes"},
		{"train = 1", "", "expected a table [train]"},
		{"train.steps = 0", "", "at least 1 and at most 100000000, not 0"},
		{"train.steps = 1.5", "", "a whole number"},
		{"train.steps = '5'", "", `not the text "5"`},
		{"train.lr = nan", "", "above 0"},
		{"train.lr = [[1]]", "", "not a list"},
		{"train.average = 1", "", "below 1"},
		{"train.lr = []", "", "empty"},
		{"score.nll = 1", "", "true or false"},
		{"network.kind = 'papr'", "", `nearest is "paper"`},
		{"methods = ['rmf_mt']", "", `nearest is "rmf-mt"`},
		{"datasets = ['vulcano']", "", `nearest is "volcano"`},
		{"split_seed = [1, 2]", "", "one value"},
		{"name = \"a\\nb\"", "", "printable"},
		{"report.rows = ['train.rl']", "", `nearest is "train.lr"`},
		{"train.patience = 3", "", "train.validations is 0"},
		{"train.final_lr = 1", "", "above train.lr"},
		{"train.lr = " + thousand + "\ntrain.clip = " + thousand, "", "more than 100000 runs"},
		{strings.Repeat("# padding\n", 30000), "", "256 KiB"},
		{"a" + strings.Repeat(".a", 100_000) + " = 1", "", "mine.toml"},
		{"a = " + strings.Repeat("{a=", 80_000), "", "mine.toml"},
		{"seeds = [0", "", "line 1"},
		{"[[override]]\ndatasets = ['fier']", "", `override 1: datasets: unknown dataset "fier"`},
		{"[[override]]\nskip = true", "", "skip every run"},
		{"[[override]]\ntrain.lr = -1", "", "override 1: train.lr"},
		{"[dataset]\nfile = 'a'", "", "needs a name"},
		{"[dataset.a]\nfile = 'a'", "", "dataset.a.coords: missing"},
		{"[dataset.a]\nfile = 'a'\ncoords = 'lonlat'", "", `unknown value "lonlat"`},
		{"[dataset.a]\ncolumns = [0, 1]", "", "position from 1"},
		{"# nothing yet", "train.steps=5", "is empty"},
		{"train = {steps = 5, budget = 5}", "", "leave out train.steps"},
		{"tune.train.lr = {log = [0, 1]}", "", "tune.train.lr"},
		{"tune.train.lr = {log = [1e-2, 1e-3]}", "", "the lower first"},
		{"tune.train.lr = {uniform = [1, 2]}", "", "a range such as"},
		{"tune.train.rl = [1]", "", `nearest is "train.lr"`},
		{"tune.trails = 3", "", "tune.trails"},
		{"tune.train.budget = [1, 2]", "", "must share"},
		{"train.clip = [1, 2]\ntune.train.lr = [1, 2]", "", "train.clip has several values"},
		{"[method.a]\ncommand = 'a'\nparams.lr = {log = [1, 2]}", "", "needs a [tune]"},
		{"[method.a]\ncommand = 'a'\nparams.lr = nan", "", "finite"},
		{"[method.a]\ncommand = 'python a.py'", "", "its own item"},
		{one, "train.steps", "KEY=VALUE"},
		{one, "train.step=1", `--set train.step: unknown key`},
		{one, "train.equal=0,5", `--set train.equal: expected a number`},
	} {
		_, err := BuiltIn().Load(write(t, c[0]), strings.Fields(c[1]))
		if !fault.IsInput(err) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.50q %s: got %.300v, want %s", c[0], c[1], err, c[2])
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(tuned, "tune.trials=2")
	f.Add(owned, "train.steps=5")
	f.Add(one+"[[override]]\nmethods = ['rct']\nrct.weight = ['constant']\n[report]\nrows = []\n[slurm]\ntime = 5", "seeds=[1,2]")
	f.Fuzz(func(t *testing.T, text, set string) {
		p, err := BuiltIn().Load(write(t, text), []string{set})
		if err == nil {
			reloads(t, p)
		} else if !fault.IsInput(err) {
			t.Fatal(err)
		}
	})
}
