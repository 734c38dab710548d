package metric

// The metrics. docs/metrics.md defines them.
var (
	MMD           = Metric{Name: "mmd"}
	MMDFine       = Metric{Name: "mmd_fine"}
	MMDMarginal   = Metric{Name: "mmd_marginal"}
	MMDScaled     = Metric{Name: "mmd_scaled"}
	NNAccuracy    = Metric{Name: "nn_accuracy"}
	NLL           = Metric{Name: "nll"}
	NLLNovel      = Metric{Name: "nll_novel"}
	NLLUnsolved   = Metric{Name: "nll_unsolved"}
	Memorisation  = Metric{Name: "memorisation"}
	InBand        = Metric{Name: "in_band"}
	Copies        = Metric{Name: "copies"}
	SampleSeconds = Metric{Name: "sample_seconds"}

	GFLOP            = Metric{Name: "gflop"}
	TeacherGFLOP     = Metric{Name: "teacher_gflop"} // the part of gflop that its teacher took
	TeacherSeconds   = Metric{Name: "teacher_seconds"}
	CosineMean       = Metric{Name: "cosine_mean"}
	ConflictShare    = Metric{Name: "conflict_share"}
	EpochsToConverge = Metric{Name: "epochs_to_converge"}

	// Reports work these out from a run's timings.
	TrainingSeconds = Metric{Name: "training_seconds"} // with fitting, pairing and the teacher
	StepsPerSecond  = Metric{Name: "steps_per_second"}
)

// A Direction says which values of a metric are the better ones.
type Direction int

// The directions.
const (
	Neither Direction = iota // it describes a run, and ranks none
	Lower
	Higher
)

var catalog = map[string]struct {
	title     string
	direction Direction
}{
	MMD.Name:              {"MMD", Lower},
	MMDFine.Name:          {"Fine MMD", Lower},
	MMDMarginal.Name:      {"Marginal MMD", Lower},
	MMDScaled.Name:        {"Scaled MMD", Lower},
	NNAccuracy.Name:       {"Nearest-neighbour accuracy", Lower},
	NLL.Name:              {"NLL", Lower},
	NLLNovel.Name:         {"NLL of novel points", Lower},
	Memorisation.Name:     {"Memorisation", Neither},
	InBand.Name:           {"Share in the band", Higher},
	GFLOP.Name:            {"GFLOP", Neither},
	CosineMean.Name:       {"Mean gradient cosine", Neither},
	ConflictShare.Name:    {"Share of conflicting steps", Neither},
	EpochsToConverge.Name: {"Epochs to converge", Neither},
	Copies.Name:           {"Share of samples that copy a training point", Neither},
	SampleSeconds.Name:    {"Seconds to draw a sample", Neither},
	TrainingSeconds.Name:  {"Seconds of training", Neither},
	StepsPerSecond.Name:   {"Training steps per second", Higher},
}

// Title names the metric for readers, without its split, NFE or class.
func (m Metric) Title() string {
	if entry, ok := catalog[m.Name]; ok {
		return entry.title
	}
	return m.Name
}

// Direction says which values are better.
func (m Metric) Direction() Direction { return catalog[m.Name].direction }

// Leading lists the metrics that lead tables, progress lines and selection, in order
// of preference. The paper's datasets keep the paper's metric.
func Leading(paper bool) []Metric {
	if paper {
		return []Metric{MMD, MMDScaled, NNAccuracy}
	}
	return []Metric{MMDScaled, NNAccuracy, MMD}
}

// Lead is the first of the preferred metrics that values hold on the split and that
// is not blind there. Failing that, it is the first that they hold, or the first of all.
func Lead(preferred []Metric, split Split, values map[string]float64) Metric {
	for _, blindToo := range []bool{false, true} {
		for _, m := range preferred {
			if _, held := m.On(split).In(values); held && (blindToo || !m.On(split).Blind(values)) {
				return m.On(split)
			}
		}
	}
	return preferred[0].On(split)
}
