#!/bin/sh
# How the store, the baseline and want/ were made, with the bench of commit 7a14eb9.
# They are frozen: every later release must read them.
set -ef
export BENCH_DB=bench.db
run() { bench run old.toml --jobs 1 "$@" >/dev/null; }
one="--set score.nfe=[1] --set score.nll=false --set methods=[rmf]"

run
run $one --set name=prior --set prior.kind=mixture --set 'train.lr=[0.01, 0.02]' --set 'seeds=[0,1]'
run $one --set name=guided --set guidance.conditional=true
run $one --set name=band --set datasets=[band-3]
timeout -s INT 0.5 bench run old.toml $one --set name=stopped --set train.steps=100000000 || true
bench sample 1 -n 64 --seed 9 --out elsewhere.csv
bench score elsewhere.csv --dataset volcano --experiment old.toml --as elsewhere >/dev/null
bench check old.toml $one --set 'seeds=[0,1,2,3,4]' --db scratch.db --baseline baseline.json --update
rm -r elsewhere.csv scratch.db scratch.db.files
sqlite3 bench.db "UPDATE runs SET host = 'node1'; DELETE FROM curves WHERE step > 1000; VACUUM"

mkdir want
bench runs --json >want/runs.json
bench export --curves --format csv >want/curves.csv
for experiment in old prior guided band; do
  bench report --experiment $experiment --format csv >want/$experiment.csv
done
for id in 1 2 3 4 5 6; do
  bench sample $id -n 4 --nfe 2 --seed 7 >want/sample-$id.csv
done
bench sample 10 -n 4 --nfe 2 --seed 7 --label north >want/sample-10.csv
