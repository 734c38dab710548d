#!/bin/bash
# Everything about the cuda engine that needs a real GPU. Run it from the
# repository's root, after "make build". Name stages to run only those:
#
#   benchmarks/gpu-check.sh [tests] [verify] [sanitizer] [paper] [peers]
#
# A failed stage does not stop the others. Logs go to $GPU_CHECK (runs/gpu-check).
set -u -o pipefail
out=${GPU_CHECK:-runs/gpu-check}
bench=bin/bench

tests() {
	go test -count=1 ./methods/network/cuda &&
		go test -count=1 -v ./methods/train -run 'Golden/cuda-strict'
}

verify() {
	$bench verify --engine cuda,cuda-strict
}

# memcheck finds stray addresses, and initcheck reads of what nothing wrote.
# racecheck and synccheck watch shared memory and barriers, which no kernel of ours has.
sanitizer() {
	local sanitizer tool
	sanitizer=$(command -v compute-sanitizer || echo "${CUDA_HOME:-/usr/local/cuda}/bin/compute-sanitizer")
	for tool in memcheck initcheck; do
		"$sanitizer" --tool $tool --error-exitcode 1 $bench verify --engine cuda,cuda-strict || return
	done
}

# The paper's network and batch for Volcano, 12×2048 and 8192, on a shortened schedule.
paper() {
	local folder
	folder=$(mktemp -d "$out/paper.XXXXXX") || return
	local -x BENCH_DB=$folder/bench.db
	$bench run experiments/paper/sphere.toml --engine cuda --set 'methods=["rmf"]' --set 'datasets=["volcano"]' \
		--set 'seeds=[0]' --set "train.steps=${GPU_STEPS:-10000}" --set train.validations=10 ${GPU_SET:-} &&
		$bench show 1 &&
		$bench sample 1 --engine cpu -n 2000 --out "$folder/samples.csv" &&
		$bench score "$folder/samples.csv" --dataset volcano
}

peers() {
	go run ./benchmarks -engine cuda
}

[ $# -gt 0 ] || set -- tests verify sanitizer paper peers
for stage; do
	case $stage in
	tests | verify | sanitizer | paper | peers) ;;
	*) echo "unknown stage $stage; choose from tests, verify, sanitizer, paper and peers" >&2 && exit 2 ;;
	esac
done
# The tests would skip without a card, and so seem to pass.
$bench speed --engine cuda --seconds 0 --width 16 --batch 16 >/dev/null || exit
mkdir -p "$out" || exit
nvidia-smi --query-gpu=name,driver_version,memory.total --format=csv | tee "$out/card.log"

status=0 summary=
for stage; do
	began=$SECONDS verdict=passed
	$stage 2>&1 | tee "$out/$stage.log" || verdict=FAILED status=1
	summary+="$stage $verdict in $((SECONDS - began)) s"$'\n'
done
printf '\n%s' "$summary" | tee "$out/summary.log"
exit $status
