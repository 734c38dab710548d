package slurm

import "testing"

func TestTaskLimit(t *testing.T) {
	for config, want := range map[string]int{
		"":                              1000,
		"MaxArraySize            = 5\n": 4,
		"MaxArraySize            = 0\n": -1,
		"MaxArraySize = 100001\nSchedulerParameters = bf_continue,max_array_tasks=300\n": 300,
	} {
		if got := taskLimit(config); got != want {
			t.Errorf("%q: got %d, want %d", config, got, want)
		}
	}
}

func TestRanges(t *testing.T) {
	if got := ranges([]int{1, 2, 3, 5, 7, 8}); got != "1-3,5,7-8" {
		t.Error(got)
	}
}
