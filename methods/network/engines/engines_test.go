package engines

import (
	"bytes"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/methods/network"
)

func architecture(kind string, layers, width, inputs, outputs int) network.Architecture {
	return network.Architecture{Settings: network.Settings{Kind: kind, Layers: layers, Width: width}, Inputs: inputs, Outputs: outputs}
}

func TestEveryEngineRefusesAKindThatItLacks(t *testing.T) {
	for _, backend := range All() {
		if _, err := backend.Hardware("float32"); err != nil && strings.HasPrefix(backend.Name, "cpu") {
			continue
		}
		if _, err := backend.New(architecture("residual", 3, 4, 1, 1), network.Options{}); !fault.IsInput(err) || !strings.Contains(err.Error(), "residual") {
			t.Errorf("%s gives %v", backend.Name, err)
		}
	}
}

func heap() (live, total int64) {
	var stats runtime.MemStats
	for range 4 { // gorgonia's pools and finalisers each outlast one
		runtime.GC()
	}
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc), int64(stats.TotalAlloc)
}

// trained has taken every kind of pass, on whole blocks and on a part of one.
func trained(t testing.TB, name string, a network.Architecture) network.Engine {
	backend, _ := Find(name)
	e, err := backend.New(a, network.Options{Threads: func() int { return runtime.GOMAXPROCS(0) }})
	if err != nil {
		t.Fatal(err)
	}
	e.Set(network.Weights, a.Initial(rand.New(rand.NewPCG(1, 2))))
	zeros, out := make([]float64, e.Block()*max(a.Inputs, a.Outputs)), make([]float64, e.Block()*a.Outputs)
	for _, rows := range []int{e.Block() / 2, e.Block()} {
		in := network.Input{Rows: rows, X: zeros, DX: zeros, R: zeros, T: zeros, DR: 1, DT: 1}
		e.Forward(out, nil, in, network.KeepValue)
		e.Backward(network.First, out, nil)
		e.Forward(out, out, in, network.KeepNothing)
		e.Forward(out, out, in, network.KeepBoth)
		e.Backward(network.Second, out, out)
	}
	e.Step(network.Update{Optimiser: network.Muon, Mix: [2]float64{1, 1}, Count: 1})
	return e
}

func TestMemoryBoundsWhatAnEngineHolds(t *testing.T) {
	for name, architectures := range map[string][]network.Architecture{
		"cpu": {
			architecture(network.Plain, 4, 600, 3, 3), architecture(network.Paper, 20, 130, 3, 3),
			architecture(network.Plain, 2, 130, 2000, 2000), architecture(network.Paper, 64, 17, 2, 2),
		},
		"gorgonia": {architecture(network.Plain, 3, 200, 3, 3), architecture(network.Paper, 4, 16, 3, 3), architecture(network.Plain, 2, 4, 1000, 1000)},
	} {
		backend, _ := Find(name)
		for _, a := range architectures {
			before, _ := heap()
			e := trained(t, name, a)
			after, _ := heap()
			e.Close()
			t.Log(name, a, after-before, backend.Memory(a))
			if held, bound := after-before, backend.Memory(a); held > bound || name == "cpu" && bound > 2*held {
				t.Errorf("%s holds %d bytes for %+v, and estimates %d", name, held, a, bound)
			}
		}
	}
}

func TestACheckpointHoldsOnePartAtATime(t *testing.T) {
	a := architecture(network.Plain, 10, 100, 3, 3)
	e := trained(t, "cpu", a)
	defer e.Close()
	copied := network.Checkpoint{Architecture: a, Parts: map[network.Part][]float64{}}
	for part := range network.FirstGradient {
		copied.Parts[part] = make([]float64, a.Size())
		e.Get(part, copied.Parts[part])
	}
	var got, want bytes.Buffer
	streamed := network.Checkpoint{Architecture: a, Engine: e}
	if streamed.Write(&got) != nil || copied.Write(&want) != nil || got.Len() != want.Len() || !bytes.HasSuffix(got.Bytes(), want.Bytes()[want.Len()-16*a.Size():]) {
		t.Error("a checkpoint from the engine differs from one of its parts")
	}
	_, before := heap()
	_ = streamed.Write(io.Discard)
	if _, after := heap(); after-before > 16*int64(a.Size()) {
		t.Errorf("writing allocates %d bytes for %d parameters", after-before, a.Size())
	}
}

func BenchmarkCheckpoint(b *testing.B) {
	a := architecture(network.Paper, 7, 2048, 3, 3)
	backend, _ := Find("cpu")
	e, _ := backend.New(a, network.Options{})
	for part := range network.FirstGradient {
		e.Set(part, a.Initial(rand.New(rand.NewPCG(1, 2))))
	}
	for b.Loop() {
		_ = network.Checkpoint{Architecture: a, Engine: e}.Write(io.Discard)
	}
}
