// Package train is the one training loop.
package train

// MostSteps is the limit on train.steps.
const MostSteps = 100_000_000

// Settings are the [train] table of an experiment file.
type Settings struct {
	Steps       int     `toml:"steps" default:"6000" min:"1" max:"100000000" help:"Optimiser steps."`
	Budget      float64 `toml:"budget" default:"0" min:"0" max:"1e12" help:"GFLOP for the whole training, teacher included, in place of train.steps: each method gets the steps that it can afford."`
	Batch       int     `toml:"batch" default:"512" min:"1" max:"1048576" help:"Rows in a step."`
	Optimizer   string  `toml:"optimizer" default:"adamw" enum:"adamw,muon" help:"muon orthogonalises the updates of the hidden matrices, and leaves the rest to AdamW."`
	LR          float64 `toml:"lr" default:"5e-3" above:"0" max:"1e6" help:"Peak learning rate."`
	FinalLR     float64 `toml:"final_lr" default:"0" min:"0" max:"1e6" help:"Rate at the end of the cosine schedule."`
	Warmup      int     `toml:"warmup" default:"100" min:"0" max:"100000000" help:"Steps of linear warm-up; never more than a tenth of the steps."`
	WeightDecay float64 `toml:"weight_decay" default:"0.01" min:"0" max:"1" help:"AdamW's decay."`
	Clip        float64 `toml:"clip" default:"1" min:"0" max:"1e9" help:"Longest gradient; 0 does not clip."`
	Average     float64 `toml:"average" default:"0.995" min:"0" below:"1" help:"Decay of the running average of the weights, which is what gets scored; 0 scores the last weights."`
	Equal       float64 `toml:"equal" default:"0.5" min:"0" max:"1" help:"Share of each batch with r = t."`
	Times       string  `toml:"times" default:"pair" enum:"pair,paper,logit-normal" help:"How the other rows draw r and t."`
	TimePower   float64 `toml:"time_power" default:"1" min:"1" max:"8" help:"Raise every drawn time to this power, to spend more rows close to the data, where its fine structure is."`
	Adaptive    float64 `toml:"adaptive" default:"0" min:"0" max:"1" help:"Divide the loss L of each row with r < t by (L + 0.01) to this power, so that hard rows weigh less."`
	Precision   string  `toml:"precision" default:"float32" enum:"float32,bfloat16" help:"Precision of the matrix products in training. Sums, weights and scoring stay float32."`
	LogCosine   bool    `toml:"log_cosine" default:"false" help:"Log the gradient cosine of rmf, irmf and emf too, at the cost of a second backward pass. rmf-mt always logs it."`
	Validations int     `toml:"validations" default:"0" min:"0" max:"100000" help:"Evenly spaced validation scores during training."`
	Patience    int     `toml:"patience" default:"0" min:"0" max:"100000" help:"Stop after this many validations without a new best, and keep the best weights; 0 trains to the end and keeps the last."`
}
