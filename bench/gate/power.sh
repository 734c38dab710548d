#!/usr/bin/env bash
# Measures the gate: how often it passes a sound program on fresh seeds, and how
# often it fails a faulty one. Run it from the project's root.
#
#   bench/gate/power.sh [SOUND_TRIALS [TRIALS_PER_FAULT]]
set -euo pipefail
sound=${1:-20} faulty=${2:-3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# mutant NAME FACTOR builds bench with the MeanFlow identity's derivative term scaled.
mutant() {
	sed "s/correction := du.Times(b.Gap)\$/&.Scale($2)/" methods/rmf.go >"$work/$1.go"
	if cmp -s methods/rmf.go "$work/$1.go"; then
		echo "methods/rmf.go no longer has the line that $0 patches" >&2
		exit 2
	fi
	printf '{"Replace": {"methods/rmf.go": "%s"}}' "$work/$1.go" >"$work/$1.json"
	go build -overlay "$work/$1.json" -o "$work/$1" ./bench
}
go build -o "$work/bench" ./bench
mutant dropped 0
mutant flipped -1
cp experiments/ci.toml experiments/baselines/ci.json "$work"
steps=$(sed -n 's/^steps *= *\([0-9]*\).*/\1/p' "$work/ci.toml")

# trials LABEL COUNT PROGRAM FLAGS... prints a row, and leaves the number of passes in $passes.
seed=1000
trials() {
	local label=$1 count=$2 program=$3 status regressions=()
	shift 3
	passes=0
	for ((i = 0; i < count; i++, seed += 3)); do
		status=0
		GITHUB_STEP_SUMMARY='' "$work/$program" check "$work/ci.toml" --baseline "$work/ci.json" --db "$work/runs/bench.db" \
			--set "seeds=[$seed,$((seed + 1)),$((seed + 2))]" --json "$@" >"$work/result" 2>"$work/log" || status=$?
		rm -rf "$work/runs"
		if ((status > 1)) || [[ ! -s $work/result ]]; then
			cat "$work/log" >&2
			exit 2
		fi
		passes=$((passes + (status == 0)))
		regressions+=("$(grep -c '^      "verdict": "regression"' "$work/result" || true)")
		echo "$label, seeds from $seed: $(tail -n 1 "$work/log")" >&2
	done
	echo "| $label | $passes of $count | ${regressions[*]} |"
}

echo '| Program | Gates passed | Comparisons failed, by gate |'
echo '|---|---|---|'
weak=0
trials 'A tenth of the steps' "$faulty" bench --set "train.steps=$((steps / 10))"
weak=$((weak + passes))
trials 'Derivative term dropped' "$faulty" dropped
weak=$((weak + passes))
trials 'Its sign flipped' "$faulty" flipped
weak=$((weak + passes))
if "$work/bench" run "$work/ci.toml" --db "$work/none.db" --engine cpu-avx2 --dry-run >/dev/null; then
	trials 'Sound, cpu-avx2' 1 bench --engine cpu-avx2
	weak=$((weak + 1 - passes))
fi
trials 'Sound' "$sound" bench
((weak == 0 && 20 * passes >= 19 * sound))
