package cpu

import (
	"testing"
	"time"
)

func TestHelpersRestOnlyWhenTheyCostMoreThanTheySave(t *testing.T) {
	var p pool
	for range 100 {
		p.account(true, 200*time.Microsecond, 50*time.Microsecond)
	}
	if p.account(true, 200*time.Microsecond, 15*time.Millisecond); !p.resume.IsZero() {
		t.Error("one stall rests helpers that have saved more")
	}
	if p.account(true, 200*time.Microsecond, 15*time.Millisecond); p.resume.IsZero() {
		t.Error("stalls that cost more than was saved do not rest them")
	}
	var late pool
	for range 100 {
		late.account(false, 200*time.Microsecond, 0)
	}
	if late.resume.IsZero() {
		t.Error("helpers that never come in time are not rested")
	}
}
