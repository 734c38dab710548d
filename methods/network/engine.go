package network

import "math"

// An Engine holds one network: its weights, their running average, two gradient
// slots and the optimiser's moments. It knows no geometry and no loss.
//
// Slices of rows are dense and row-major. An Engine serves one goroutine at a
// time. Its results never depend on how many threads it uses, and once its
// buffers have grown the cpu engine allocates nothing.
type Engine interface {
	// Block is the most rows that one Forward may take. It depends on the
	// architecture and the options' precision alone. Callers cut a batch into
	// blocks and run each forward and backward in turn, while it is in cache.
	Block() int

	// Forward writes the raw outputs F to out, in.Rows × Outputs numbers. If
	// dout is not nil, it receives the derivative of F along (in.DX, in.DR, in.DT).
	// A call with KeepNothing leaves what an earlier call kept.
	Forward(out, dout []float64, in Input, keep Keep)

	// Backward adds to a slot the gradient of Σ out·cot + Σ dout·dcot for the
	// last Forward that kept something. dcot is nil unless that was KeepBoth.
	// It may be called again for the same Forward.
	Backward(slot Slot, cot, dcot []float64)

	// Products returns the inner products of the two gradient slots.
	Products() Products

	// Step applies one AdamW update, then clears both gradient slots.
	Step(Update)

	// Get copies a part to dst and Set replaces it, both in the order of
	// Architecture.Tensors. Every part starts at zero. Setting every part from
	// an earlier Get restores the engine bit for bit.
	Get(part Part, dst []float64)
	Set(part Part, src []float64)

	// Close releases threads and device memory.
	Close()
}

// Input is a block of rows for the network, and a direction to differentiate along.
type Input struct {
	Rows   int
	X      []float64 // Rows × Inputs features
	R, T   []float64 // one time each per row, within [−0.01, 1.01]
	Labels []int     // one per row, at most Architecture.Labels, which means "no label"; nil for an unconditional network

	DX     []float64 // Rows × Inputs, or nil for zeros
	DR, DT float64
}

// Keep says what a Forward must remember for Backward.
type Keep int

// The choices of Keep.
const (
	KeepNothing Keep = iota
	KeepValue        // Backward may pass through out
	KeepBoth         // Backward may pass through out and dout
)

// Slot names a gradient accumulator.
type Slot int

// The slots. Second stays zero unless a loss has a term to be watched apart.
const (
	First Slot = iota
	Second
)

// Products are the inner products of the gradient slots over all parameters.
type Products struct{ First, Cross, Second float64 }

// Update describes one AdamW step on the gradient Mix[0]·First + Mix[1]·Second.
// A Mix of zero leaves that slot out. With the new weights w, the average
// becomes Average·average + (1−Average)·w.
type Update struct {
	Mix     [2]float64
	Count   int // of updates so far, this one included, for Adam's bias correction
	Rate    float64
	Decay   float64 // w is scaled by 1 − Rate·Decay before the step is added
	Average float64
}

// Corrected folds Adam's bias corrections into its step, rate·momentum/(√variance + epsilon).
func (u Update) Corrected() (rate, epsilon float64) {
	count := float64(u.Count)
	root := math.Sqrt(1 - math.Pow(Beta2, count))
	return u.Rate * root / (1 - math.Pow(Beta1, count)), Epsilon * root
}

// Adam's constants.
const (
	Beta1   = 0.9
	Beta2   = 0.999
	Epsilon = 1e-8
)

// Part names one vector of an engine's state, with a number for each parameter.
type Part int

// The parts.
const (
	Weights Part = iota
	Averaged
	Momentum
	Variance
	FirstGradient
	SecondGradient
)

// Options are the choices that engines take beside the architecture.
type Options struct {
	// Precision of the matrix products: "float32" or "bfloat16".
	Precision string
	// Threads says how many cores the engine may use just now. It is asked again
	// as work goes on, so a sweep can hand over cores that fall idle. Nil means one.
	Threads func() int
	// Scoring promises that the engine is only given Weights, and that Forward keeps
	// nothing. In return its float32 is never TF32.
	Scoring bool
}

// A Backend makes engines of one kind.
type Backend struct {
	// Name is the value of --engine.
	Name string
	// TF32 says that, in training, float32 products may round their factors to 11 bits.
	TF32 bool
	// Hardware names the instruction set or device that New would use here, or
	// explains, as unusable input, why this machine cannot serve the precision.
	Hardware func(precision string) (string, error)
	// Memory estimates the bytes that one training engine holds.
	Memory func(Architecture) int64
	// Room is nil unless the engines run on devices. It says how many runs these serve
	// best at once, if each trains so many engines, or why they cannot take even one.
	Room func(a Architecture, precision string, engines int) (runs int, err error)
	New  func(Architecture, Options) (Engine, error)
}
