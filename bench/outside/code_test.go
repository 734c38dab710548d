//go:build unix

package outside

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// project makes a folder of code, and of much else that lies beside code.
func project(t *testing.T) string {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"mod.py": "#!/bin/sh\nimport helper, shared\nfrom nets import layers\nsave('logs')", "helper.py": "import deep", "deep.py": "",
		"nets/__init__.py": "", "nets/layers.py": "", "other.py": "import plots", "plots.py": "", "config.json": "", "e.toml": "",
		".elsewhere/shared.py": "", "env/pyvenv.cfg": "", "p.db": "", "p.db.files/locks/k": "", "runs/bench.db.files/locks/k": "",
	} {
		write(t, dir, name, content)
	}
	if err := errors.Join(os.Chmod(filepath.Join(dir, "mod.py"), 0o755),
		os.Symlink(".elsewhere", filepath.Join(dir, "linked")), os.Symlink("..", filepath.Join(dir, "nets", "loop")),
		os.Symlink("gone", filepath.Join(dir, "broken.py"))); err != nil {
		t.Fatal(err)
	}
	return dir
}

func hash(t *testing.T, p Program) string {
	t.Helper()
	code, err := Open(p)
	if err != nil {
		t.Fatal(err)
	}
	return code.Hash
}

// expectCounted edits or adds each file, and looks whether the hash follows.
func expectCounted(t *testing.T, p Program, dir string, want bool, names string) {
	t.Helper()
	for name := range strings.FieldsSeq(names) {
		before := hash(t, p)
		text, _ := os.ReadFile(filepath.Join(dir, name))
		write(t, dir, name, string(text)+"\n# edited")
		if changed := hash(t, p) != before; changed != want {
			t.Errorf("%s: editing %s changed the hash: %v", p, name, changed)
		}
	}
}

func TestOwnCodeCountsHoweverItIsStarted(t *testing.T) {
	dir, away := project(t), t.TempDir()
	for _, p := range []Program{
		{Command: []string{"env", "python3", "mod.py"}, Dir: dir},
		{Command: []string{"env", "python3", "-m", "mod"}, Dir: dir},
		{Command: []string{"sh", "-c", "python3 mod.py > out.txt"}, Dir: dir},
		{Command: []string{"./mod.py", "--log=train.log"}, Dir: dir},
		{Command: []string{filepath.Join(dir, "mod.py")}, Dir: away},
		{Command: []string{"sh", "-c", "python3 '" + filepath.Join(dir, "mod.py") + "'"}, Dir: away},
		{Command: []string{"sh", "-c", "cd " + dir + " && python3 -m mod"}, Dir: away},
	} {
		expectCounted(t, p, dir, true, "mod.py helper.py deep.py nets/__init__.py nets/layers.py .elsewhere/shared.py kernel.cu")
		expectCounted(t, p, dir, false, `other.py plots.py plot.R notes.ipynb e.toml config.json out.txt train.log model.pt samples.csv baseline.json report/README.md
			p.db p.db.slurm/1/task.sh p.db.files/runs/k/job/mod.py runs/x/mod.py logs/1/mod.py env/lib/helper.py __pycache__/mod.pyc .mod.py.swp`)
	}
}

func TestComputedImportsMakeEveryScriptCount(t *testing.T) {
	dir := project(t)
	expectCounted(t, Program{Command: []string{"env", "launcher"}, Dir: dir}, dir, true, "plots.py")
	write(t, dir, "deep.py", "importlib.import_module(name)")
	p := Program{Command: []string{"./mod.py"}, Dir: dir, Ignore: []string{"oth*.py", "nets/"}}
	expectCounted(t, p, dir, true, "plots.py new/module.py outputs/__init__.py")
	expectCounted(t, p, dir, false, "other.py nets/layers.py p.db.slurm/1/task.sh")
}

func TestNamedAndListedFilesCount(t *testing.T) {
	dir := project(t)
	for _, command := range [][]string{{"./mod.py", "config.json"}, {"./mod.py", "--config=config.json"}, {"sh", "-c", "./mod.py -c config.json"}} {
		expectCounted(t, Program{Command: command, Dir: dir}, dir, true, "config.json")
	}
	all := Program{Command: []string{"./mod.py"}, Files: []string{dir}, Dir: dir}
	expectCounted(t, all, dir, true, "other.py config.json data/runs/new.csv")
	expectCounted(t, all, dir, false, "p.db p.db-wal p.db.files/x runs/samples-1.png train.log")
}

func TestHashFollowsTheCommandButNotTheFolder(t *testing.T) {
	with := func(arguments ...string) string {
		return hash(t, Program{Command: append([]string{"./mod.py"}, arguments...), Dir: project(t)})
	}
	if base := with("a b"); base != with("a b") || base == with("a", "b") {
		t.Error("the hash should change with the arguments alone")
	}
}

func TestARunCountsOnlyForTheCodeThatItRan(t *testing.T) {
	program := script(t, `. ./lib.sh; eval "$DURING"; cd $BENCH_JOB; cp train.csv samples.csv`)
	write(t, program.Dir, "lib.sh", "a=1")
	code, err := Open(program)
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		before, during string
		counts         bool
	}{
		{"a=2", "", false},
		{"a=1", "", true},
		{"a=1", "sleep 0.02; cp -p lib.sh kept; printf a=2 > lib.sh; cp -p kept lib.sh", false},
		{"a=1", "date > train.log; mkdir checkpoints; cp mine.sh checkpoints; date > model.pt", true},
	} {
		write(t, program.Dir, "lib.sh", step.before)
		t.Setenv("DURING", step.during)
		if _, err := code.Run(t.Context(), request(t)); (err == nil) != step.counts || err != nil && !strings.Contains(err.Error(), "lib.sh changed") {
			t.Errorf("%+v gave %v", step, err)
		}
	}
}

func TestAHugeFolderIsRefusedUnlessIgnored(t *testing.T) {
	program := script(t, "")
	for i := range 20 {
		write(t, program.Dir, "images/"+strconv.Itoa(i)+".png", "")
	}
	if _, err := findFiles(program, 20); err == nil || !strings.Contains(err.Error(), "more than 20 files") {
		t.Errorf("got %v", err)
	}
	program.Ignore = []string{"images"}
	if found, err := findFiles(program, 20); err != nil || len(found) != 1 {
		t.Errorf("got %v, %v", found, err)
	}
	program.Ignore = []string{"["}
	if _, err := Open(program); !fault.IsInput(err) {
		t.Errorf("a bad pattern gave %v", err)
	}
}
