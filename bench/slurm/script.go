// Package slurm submits a plan to Slurm as a job array and a merge job.
//
// A submission is a folder beside the store that holds the program, the plan
// and the user's data as they were, and a store for each task. Both jobs run in it.
package slurm

import (
	"io"
	"strings"
	"text/template"

	"al.essio.dev/pkg/shellescape"

	"github.com/rmfbench/rmfbench/experiments"
)

// scripts is what the two batch scripts are written from.
type scripts struct {
	experiments.Slurm
	Name, Fingerprint string
	DB, Data, Engine  string
	Jobs, Shards      int
	Wanted            []int // the shards that have work, ascending
}

// A task that only ever reaches its time limit, such as an outside program
// without checkpoints, is not requeued for ever.
const scriptText = `{{define "head" -}}
#!/bin/bash
{{range .}}#SBATCH {{directive .}}
{{end}}{{end}}

{{- define "task.sh" -}}
{{template "head" .TaskOptions}}{{range .Setup}}{{.}}
{{end}}
cd "$SLURM_SUBMIT_DIR" || exit
export GOMAXPROCS=$SLURM_CPUS_PER_TASK
task=$SLURM_ARRAY_TASK_ID
flags=("$PWD/plan.toml" --db "task-$task.db" --engine {{word .Engine}}{{with .Data}} --data {{word .}}{{end}}{{with .Jobs}} --jobs {{.}}{{end}})
{
	./bench submit "${flags[@]}" --verify {{.Fingerprint}} &&
		exec ./bench run "${flags[@]}" --shard "$task/{{.Shards}}"
} &
pid=$! late=
trap 'late=yes; kill -TERM $pid' USR1 # the time limit is near: save checkpoints
trap : TERM                           # Slurm has told bench too: let it save them
while kill -0 $pid 2>/dev/null; do wait $pid; done
wait $pid
status=$?
if [[ $late && $status != 0 && ${SLURM_RESTART_COUNT:-0} -lt 50 ]]; then
	scontrol requeue "${SLURM_ARRAY_JOB_ID}_$task"
fi
exit $status
{{end}}

{{- define "merge.sh" -}}
{{template "head" .MergeOptions}}{{range .Setup}}{{.}}
{{end}}
cd "$SLURM_SUBMIT_DIR" || exit
exec ./bench submit "$PWD/plan.toml" --merge --db {{word .DB}}
{{end}}`

const taskScript, mergeScript = "task.sh", "merge.sh"

func (s scripts) write(w io.Writer, name string) error {
	functions := template.FuncMap{"word": shellescape.Quote, "directive": directive}
	return template.Must(template.New("").Funcs(functions).Parse(scriptText)).ExecuteTemplate(w, name, s)
}

// directive quotes text for an #SBATCH line, which sbatch splits by its own rules.
func directive(text string) string {
	if shellescape.Quote(text) == text {
		return text
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}
