package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
)

// TestAKilledRunGoesOnWhereItWas kills a sweep after every third of a run's training, and after each evaluation.
func TestAKilledRunGoesOnWhereItWas(t *testing.T) {
	const steps = 6000
	w := newWorkspace(t)
	sweep := fmt.Sprintf("run e.toml --set methods=rmf-mt --set seeds=[0,1] --set train.steps=%d --set score.nfe=[2,50,51] --db ", steps)
	w.succeed(sweep + "clean.db")
	db := w.audited("killed.db")
	furthest := 0
	advanced := func() bool {
		reached, _ := strconv.Atoi(w.query(db, fmt.Sprintf(`SELECT (SELECT count(*) FROM evaluations) + (SELECT sum(steps / %d) FROM runs)`, steps/3)))
		before := furthest
		furthest = max(furthest, reached)
		return furthest > before
	}

	var log strings.Builder
	inEvaluation := 0
	for life, ended := 0, false; !ended; life++ {
		command := w.command(fmt.Sprint(sweep, "killed.db --jobs ", 1+life%2))
		command.Stderr = &log
		exit := w.start(command)
		for !ended && !advanced() {
			select {
			case err := <-exit:
				w.check(err)
				ended = true
			case <-time.After(2 * time.Millisecond):
			}
		}
		if !ended {
			_ = command.Process.Kill()
			ended = <-exit == nil
		}
		if w.query(db, `SELECT count(*) FROM runs JOIN evaluations ON run = id WHERE status != 'done' AND name = 'val'`) != "0" {
			inEvaluation++
		}
	}
	resumed := len(regexp.MustCompile(`continues from step [1-9]`).FindAllString(log.String(), -1))
	if t.Logf("%d runs resumed from a checkpoint, and %d kills fell between evaluations", resumed, inEvaluation); resumed == 0 || inEvaluation == 0 {
		t.Errorf("the kills missed a phase:\n%s", &log)
	}
	w.checkAudit(db)
	w.checkSame("killed.db", "clean.db")
}

func TestSixteenProcessesDoAPlanOnce(t *testing.T) {
	w := newWorkspace(t)
	logs, exits := make([]strings.Builder, 16), make([]<-chan error, 16)
	for i := range exits {
		command := w.command("run e.toml --set seeds=[0,1] --db new/bench.db")
		command.Stderr = &logs[i]
		exits[i] = w.start(command)
	}
	trained := 0
	for i, exit := range exits {
		if err := <-exit; err != nil {
			t.Errorf("%v\n%s", err, &logs[i])
		}
		trained += strings.Count(logs[i].String(), "(floor ")
	}
	if stored := w.query(w.open("new/bench.db"), `SELECT count(*) FROM runs`); trained != 6 || stored != "6" {
		t.Errorf("%d runs were trained and %s stored, of 6", trained, stored)
	}
}

// Another program's transaction would hold merge and rm for minutes, and a pipe that nobody reads would hold export for good.
func TestCtrlCEndsACommandThatWaits(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send a process Ctrl-C")
	}
	w := newWorkspace(t)
	w.succeed("run e.toml --set methods=rmf-mt --set train.steps=3000 --db bench.db")
	w.succeed("merge bench.db --db other.db")
	transaction, err := w.open("bench.db").Begin()
	w.check(err)
	defer transaction.Rollback() //nolint:errcheck // it only holds the lock
	_, err = transaction.Exec(`DELETE FROM curves`)
	w.check(err)

	exits := map[*exec.Cmd]<-chan error{}
	for _, args := range []string{"merge other.db", "rm 1", "export --curves --format jsonl"} {
		command := w.command(args + " --db bench.db")
		out, err := command.StdoutPipe()
		w.check(err)
		exits[command] = w.start(command)
		if strings.HasPrefix(args, "export") {
			_, err = io.ReadFull(out, make([]byte, 1))
			w.check(err)
		}
	}
	time.Sleep(200 * time.Millisecond) // for the others to reach their wait; they may end earlier too
	for command := range exits {
		w.check(command.Process.Signal(os.Interrupt))
	}
	for command, exit := range exits {
		select {
		case err := <-exit:
			if err == nil {
				t.Errorf("%v claims success", command.Args)
			}
		case <-time.After(time.Minute):
			t.Errorf("%v goes on", command.Args)
		}
	}
}

func TestAMergeThatLeavesARunOutFails(t *testing.T) {
	w := newWorkspace(t)
	w.succeed("run e.toml --set methods=rmf --db source.db")
	w.succeed("merge source.db --db bench.db")
	w.succeed("run e.toml --set methods=rmf --set score.nfe=2 --db source.db")
	st := w.store("bench.db")
	claim, err := st.Reopen(w.query(w.open("bench.db"), `SELECT key FROM runs`))
	w.check(err)
	if out, err := w.command("merge source.db --db bench.db").CombinedOutput(); err == nil || !strings.Contains(string(out), "left out 1 run") {
		t.Errorf("%v\n%s", err, out)
	}
	w.check(claim.Close())
	w.succeed("merge source.db --db bench.db")
	w.checkSame("bench.db", "source.db")
}
