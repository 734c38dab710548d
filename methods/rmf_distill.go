package methods

// RMFDistill is the recipe of MeanFlow-RAE (arXiv 2511.13019) on a manifold. The
// student starts as its rfm teacher. After optional consistency mid-training
// (CMT) it learns RMF with v replaced by (1−λ)·v + λ·teacher(x, t, t), and then
// optionally goes on alone, at λ = 0.
var RMFDistill = Method{Key: "rmf-distill", Label: "RMF-D", Section: "distill", Taught: true, Stages: distillStages}

func distillStages(options Options) []Objective {
	var stages []Objective
	if options.Distill.CMT > 0 {
		stages = append(stages, Objective{Loss: trajectoryLoss, Times: Apart, Length: options.Distill.CMT})
	}
	loss := rmfLoss
	if options.Distill.Derivative == "finite-difference" {
		loss = differenceLoss
	}
	stages = append(stages, Objective{Loss: loss, Velocity: taughtVelocity})
	if options.Distill.Bootstrap > 0 {
		stages = append(stages, Objective{Loss: loss, Length: options.Distill.Bootstrap})
	}
	return stages
}

func taughtVelocity(_ *Field, b Batch) Rows {
	lambda := b.Options.Distill.Lambda
	switch b.Options.Distill.Ramp {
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
		z[i-1] = eulerStep(b.Teacher, z[i], i, steps)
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
