package methods

// RMFDistill is the recipe of MeanFlow-RAE (arXiv 2511.13019) on a manifold. The
// student starts as its rfm teacher. After optional consistency mid-training
// (CMT) it learns RMF with v replaced by (1−λ)·v + λ·teacher(x, t, t), and then
// optionally goes on alone, at λ = 0.
type RMFDistill struct {
	Teacher    float64 `toml:"teacher" default:"1" above:"0" max:"100" help:"Length of the rfm teacher's training, as a multiple of train.steps."`
	CMT        float64 `toml:"cmt" default:"0" min:"0" max:"100" help:"Length of the CMT stage before distillation, likewise."`
	Bootstrap  float64 `toml:"bootstrap" default:"0" min:"0" max:"100" help:"Length of the closing stage at λ = 0, likewise."`
	Lambda     float64 `toml:"lambda" default:"1" min:"0" max:"1" help:"The teacher's share λ of the target velocity."`
	Ramp       string  `toml:"ramp" default:"none" enum:"none,up,down" help:"Whether λ stays fixed, rises from 0 to its value, or falls from it to 0."`
	Derivative string  `toml:"derivative" default:"exact" enum:"exact,finite-difference" help:"How the derivative of u is taken."`
}

// Method returns RMF-D with these options.
func (o RMFDistill) Method() Method {
	m := Method{Key: "rmf-distill", Label: "RMF-D", Section: "distill", Teacher: &Teacher{RFM, o.Teacher}}
	if o.CMT > 0 {
		m.Stages = append(m.Stages, Objective{Loss: trajectoryLoss, Times: Apart, Length: o.CMT})
	}
	loss := rmfLoss
	if o.Derivative == "finite-difference" {
		loss = differenceLoss
	}
	m.Stages = append(m.Stages, Objective{Loss: loss, Velocity: o.velocity})
	if o.Bootstrap > 0 {
		m.Stages = append(m.Stages, Objective{Loss: loss, Length: o.Bootstrap})
	}
	return m
}

func (o RMFDistill) velocity(_ *Field, b Batch) Rows {
	lambda := o.Lambda
	switch o.Ramp {
	case "up":
		lambda *= b.Progress
	case "down":
		lambda *= 1 - b.Progress
	}
	return b.V.Mix(1-lambda, b.Teacher.At(b.X, b.T, b.T), lambda)
}

// differenceLoss is RMF's with a central difference in place of D_v u.
func differenceLoss(net *Field, b Batch) Terms {
	const delta = 0.005
	shifted := func(by float64) Rows {
		return net.At(net.Exp(b.X, b.V.Scale(by)), b.R, b.T.Plus(b.T.Column(by)))
	}
	du := net.Project(b.X, shifted(delta).Mix(0.5/delta, shifted(-delta), -0.5/delta))
	return meanFlowIdentity(net, b, net.Value(b.X, b.R, b.T), du)
}

// trajectoryLoss is CMT. It regresses u(z_i, t_j, t_i) on −Log_{z_i}(z_j)/(t_i − t_j)
// for pairs of points on the teacher's Euler paths. A path costs 15 evaluations
// and has 120 pairs, so several rows share one. Each row's times pick its pair.
func trajectoryLoss(net *Field, b Batch) Terms {
	const steps, rowsPerPath = 15, 8
	paths := (b.X.Len() + rowsPerPath - 1) / rowsPerPath
	var z [steps + 1]Rows
	z[steps] = b.Noise.Head(paths)
	for i := steps; i > 0; i-- {
		z[i-1] = eulerStep(b.Teacher, z[i], i, steps, unitSpeed)
	}
	from, to, r, t := b.X.Blank(), b.X.Blank(), b.R.Blank(), b.T.Blank()
	for row := range from.Len() {
		i, j := int(b.T.Data[row]*steps)+1, int(b.R.Data[row]*steps)
		copy(from.Row(row), z[i].Row(row%paths))
		copy(to.Row(row), z[j].Row(row%paths))
		r.Data[row], t.Data[row] = float64(j)/steps, float64(i)/steps
		if net.Labels != nil {
			net.Labels[row] = net.Labels[row%paths]
		}
	}
	perTime := r.Minus(t).Map(func(gap float64) float64 { return 1 / gap })
	return net.Regress(net.Value(from, r, t), net.Log(from, to).Times(perTime))
}
