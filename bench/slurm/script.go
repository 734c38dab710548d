// Package slurm submits a plan to Slurm as a job array and a merge job.
//
// A submission is a folder beside the store that holds the program, the plan
// and the user's data as they were, and a store for each task. Both jobs run in it.
package slurm

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"unicode"

	"al.essio.dev/pkg/shellescape"

	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/fault"
)

// scripts is what the two batch scripts are written from.
type scripts struct {
	experiments.Slurm
	Name, Fingerprint string
	DB, Data, Engine  string
	Jobs, Shards      int
	Wanted            []int // the shards that have work, ascending
}

// Slurm may send the warning a minute early. A task that only ever reaches its
// limit, such as an outside program without checkpoints, is not requeued for ever.
const scriptText = `{{define "common" -}}
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --time={{.Time}}
{{with .Partition}}#SBATCH --partition={{directive .}}
{{end}}{{with .Account}}#SBATCH --account={{directive .}}
{{end}}{{with .Memory}}#SBATCH --mem={{.}}
{{end}}{{range .Options}}#SBATCH {{directive .}}
{{end}}{{range .Setup}}{{.}}
{{end}}{{end}}

{{- define "task.sh" -}}
#!/bin/bash
#SBATCH --job-name={{directive .Name}}
#SBATCH --array={{ranges .Wanted}}{{with .Parallel}}%{{.}}{{end}}
#SBATCH --cpus-per-task={{.CPUs}}
{{with .GPUs}}#SBATCH --gres=gpu:{{.}}
{{end}}#SBATCH --open-mode=append
#SBATCH --requeue
#SBATCH --signal=B:USR1@20
{{template "common" .}}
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
#!/bin/bash
#SBATCH --job-name={{directive (print .Name "-merge")}}
{{template "common" .}}
cd "$SLURM_SUBMIT_DIR" || exit
./bench merge task-*.db --db {{word .DB}} && rm -rf task-*.db* bench
{{end}}`

const taskScript, mergeScript = "task.sh", "merge.sh"

func (s scripts) write(w io.Writer, name string) error {
	functions := template.FuncMap{"word": shellescape.Quote, "directive": directive, "ranges": ranges}
	return template.Must(template.New("").Funcs(functions).Parse(scriptText)).ExecuteTemplate(w, name, s)
}

// directive quotes text for an #SBATCH line, which sbatch splits by its own rules.
func directive(text string) string {
	if shellescape.Quote(text) == text {
		return text
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

// ranges spells ascending numbers as in 1-3,7.
func ranges(numbers []int) string {
	var parts []string
	for i := 0; i < len(numbers); i++ {
		first, part := i, strconv.Itoa(numbers[i])
		for i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			i++
		}
		if i > first {
			part += fmt.Sprintf("-%d", numbers[i])
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ",")
}

// check refuses a [slurm] table that would break the scripts.
func check(s experiments.Slurm) error {
	if !regexp.MustCompile(`^(\d+-)?\d+(:\d+){0,2}$`).MatchString(s.Time) {
		return fault.Input("slurm.time: expected minutes, M:S, H:M:S, D-H, D-H:M or D-H:M:S, not %q", s.Time)
	}
	if !regexp.MustCompile(`(?i)^(\d+([KMGT]B?)?)?$`).MatchString(s.Memory) {
		return fault.Input("slurm.memory: expected a whole number and a unit, such as 8G, not %q", s.Memory)
	}
	for _, text := range append([]string{s.Partition, s.Account}, s.Options...) {
		if strings.ContainsFunc(text, unicode.IsControl) {
			return fault.Input("slurm: %q must be one line of printable text", text)
		}
	}
	ours := []string{"--array", "--chdir", "--dependency", "--no-requeue", "--nodes", "--ntasks", "--output", "--signal", "--wait", "--wrap"}
	for _, option := range s.Options {
		name, _, _ := strings.Cut(option, "=")
		if !regexp.MustCompile(`^--[a-z-]+$`).MatchString(name) {
			return fault.Input("slurm.options: write %q in the long form, --name or --name=value", option)
		}
		if slices.Contains(ours, name) {
			return fault.Input("slurm.options: bench submit needs %s for itself; leave it out", name)
		}
	}
	return nil
}
