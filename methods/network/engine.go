package network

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

	// Derivatives is Forward along several directions at fixed times, which may share
	// one pass for F. in.DX holds the directions one after another, and dout receives
	// their derivatives likewise. It may forget what an earlier call kept.
	Derivatives(out, dout []float64, in Input)

	// Backward adds to a slot the gradient of Σ out·cot + Σ dout·dcot for the
	// last Forward that kept something. dcot is nil unless that was KeepBoth.
	// It may be called again for the same Forward.
	Backward(slot Slot, cot, dcot []float64)

	// Products returns the inner products of the two gradient slots.
	Products() Products

	// Step applies one update, then clears both gradient slots.
	Step(Update)

	// Get copies a part to dst and Set replaces it, both in the order of
	// Architecture.Tensors. Every part starts at zero. Setting every part from
	// an earlier Get restores the engine bit for bit.
	Get(part Part, dst []float64)
	Set(part Part, src []float64)

	// Err is the first failure of the engine's device. From then on every number
	// that the engine gives is NaN, so check Err before taking that for divergence.
	Err() error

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

// OneByOne is Derivatives for an engine that shares no work between directions.
func OneByOne(e Engine, a Architecture, out, dout []float64, in Input) {
	inputs, outputs := in.Rows*a.Inputs, in.Rows*a.Outputs
	in.DR, in.DT = 0, 0
	for directions := in.DX; len(directions) > 0; directions, dout = directions[inputs:], dout[outputs:] {
		in.DX = directions[:inputs]
		e.Forward(out, dout[:outputs], in, KeepNothing)
	}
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
	// Version is raised whenever the engine's numbers are changed on purpose, so
	// that stored runs are not taken for its own.
	Version string
	// TF32 says that, in training, float32 products may round their factors to 11 bits.
	TF32 bool
	// Hardware names the instruction set or device that New would use here, or
	// explains, as unusable input, why this machine cannot serve the precision.
	Hardware func(precision string) (string, error)
	// Memory bounds the bytes of the host's memory that one training engine takes.
	Memory func(Architecture) int64
	// RunsAtOnce is nil unless the engines run on devices. It says how many runs these serve
	// best at once, if each trains so many engines, or why they cannot take even one.
	RunsAtOnce func(a Architecture, precision string, engines int) (runs int, err error)
	// New refuses, as unusable input, a network or a precision that the engine lacks.
	New func(Architecture, Options) (Engine, error)
}
