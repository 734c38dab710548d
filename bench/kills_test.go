package main

import (
	"bytes"
	"encoding/csv"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

var (
	kills   = flag.Int("kills", 60, "how many processes TestKillsAtRandom kills")
	writers = flag.Int("writers", 7, "how many commands write at once in TestKillsAtRandom")
)

const (
	killsPerSeed = 40 // then the sweeps move on, so that they always have work
	scratchSeeds = 3  // of the method rmf, whose runs come and go
	allNFEs      = " --set score.nfe=[2,3]"
)

// A victim is a kind of command that is started again and again, and killed at a random moment.
type victim struct {
	args   func(rng *rand.Rand, seed int) string
	life   time.Duration // the longest; it adapts until about half of the commands reach their end
	killed int
}

// A killer counts what its goroutines have done.
type killer struct {
	workspace
	sync.Mutex
	killed, resumed int
}

// once starts a command and kills it, unless it ends first. It spares the first half of
// a life, which goes on starting up. It reports whether more kills are due.
func (k *killer) once(v *victim, rng *rand.Rand) bool {
	k.Lock()
	args, life := v.args(rng, k.killed/killsPerSeed), v.life/2+time.Duration(rng.Int64N(int64(v.life/2)))
	k.Unlock()
	var log strings.Builder
	command := k.command(args)
	command.Stderr = &log
	if err := command.Start(); err != nil {
		k.Error(err)
		return false
	}
	timer := time.AfterFunc(life, func() { _ = command.Process.Kill() })
	err := command.Wait()
	killed := !timer.Stop() && err != nil

	k.Lock()
	defer k.Unlock()
	k.resumed += strings.Count(log.String(), "continues from step")
	if killed {
		k.killed, v.killed, v.life = k.killed+1, v.killed+1, v.life+v.life/10
	} else {
		v.life -= v.life / 10
	}
	for _, complaint := range regexp.MustCompile(`(?m)^(bench|panic|fatal error): .*`).FindAllString(log.String(), -1) {
		if !strings.Contains(complaint, "left out") && !strings.Contains(complaint, "still running") {
			k.Errorf("bench %s:\n%s", args, &log)
		}
	}
	return k.killed < *kills && !k.Failed()
}

func seedList(n int) string {
	seeds := make([]int, n)
	for i := range seeds {
		seeds[i] = i
	}
	return " --set seeds=" + strings.ReplaceAll(fmt.Sprint(seeds), " ", ",")
}

// TestKillsAtRandom kills run, merge, rm and export while they share a store. In the end it must
// equal one that was made in peace. The long form is
//
//	go test ./bench -run KillsAtRandom -v -kills 1000 -writers 32
func TestKillsAtRandom(t *testing.T) {
	k := killer{workspace: newWorkspace(t)}
	lastSeed, atOnce := *kills/killsPerSeed, 1+*writers/6
	scratch := "run e.toml --set name=scratch --set methods=rmf"
	whole := []string{scratch + seedList(scratchSeeds) + allNFEs, "run e.toml" + seedList(lastSeed+atOnce) + allNFEs}
	k.succeed(whole[0] + " --db scratch.db")
	for _, args := range whole {
		k.succeed(args + " --db clean.db")
	}
	db := k.audited("bench.db")
	someNFEs := func(rng *rand.Rand) string { return []string{"", allNFEs}[rng.IntN(2)] + " --db bench.db" }
	victims := map[string]*victim{
		"run": {args: func(rng *rand.Rand, seed int) string {
			return fmt.Sprint("run e.toml --set seeds=", min(seed, lastSeed)+rng.IntN(atOnce), someNFEs(rng))
		}},
		"run scratch": {args: func(rng *rand.Rand, _ int) string {
			return fmt.Sprint(scratch, " --set seeds=", rng.IntN(scratchSeeds), someNFEs(rng))
		}},
		"merge in":  {args: func(*rand.Rand, int) string { return "merge scratch.db --db bench.db" }},
		"merge out": {args: func(*rand.Rand, int) string { return "merge bench.db --db copy.db" }},
		"rm":        {args: func(*rand.Rand, int) string { return "rm --method rmf --db bench.db" }},
		"export": {args: func(rng *rand.Rand, seed int) string {
			return fmt.Sprintf("export --curves --seed %d --db bench.db --out exports/%d.csv", seed, rng.Uint64())
		}},
	}
	for _, v := range victims {
		v.life = time.Duration(*writers) * 50 * time.Millisecond
	}

	var all sync.WaitGroup
	for i := range *writers {
		all.Go(func() {
			kinds := []string{"run", "run", "run scratch", "merge in", "merge out", "rm"}
			for rng, more := rand.New(rand.NewPCG(3, uint64(i))), true; more; {
				var reader sync.WaitGroup
				if rng.IntN(5) == 0 { // beside the writer, and at its pace
					own := rand.New(rand.NewPCG(4, rng.Uint64()))
					reader.Go(func() { k.once(victims["export"], own) })
				}
				more = k.once(victims[kinds[rng.IntN(len(kinds))]], rng)
				reader.Wait()
			}
		})
	}
	all.Wait()
	for name, v := range victims {
		t.Logf("%s: %d kills, within %v", name, v.killed, v.life.Round(time.Millisecond))
	}
	t.Logf("%d kills; %d runs resumed from a checkpoint; %s were done and %s removed meanwhile", k.killed, k.resumed,
		k.query(db, `SELECT count(*) FROM runs WHERE status = 'done'`), k.query(db, `SELECT count(*) FROM gone`))
	if *kills >= 1000 && k.resumed == 0 {
		t.Error("no kill fell into training")
	}

	for _, args := range whole {
		k.succeed(args + " --db bench.db")
	}
	k.succeed("merge bench.db --db copy.db")
	k.checkAudit(db)
	k.checkSame("bench.db", "clean.db")
	k.checkSame("copy.db", "clean.db")
	k.checkExports()
}

// checkExports holds that every file is whole. Where files cannot be written without a name,
// a killed export leaves a hidden one for a day.
func (k *killer) checkExports() {
	entries, _ := os.ReadDir(k.path("exports"))
	for _, entry := range entries {
		if runtime.GOOS != "linux" && strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		text, err := os.ReadFile(k.path("exports/" + entry.Name()))
		k.check(err)
		if _, err := csv.NewReader(bytes.NewReader(text)).ReadAll(); err != nil || !bytes.HasSuffix(text, []byte("\n")) || !strings.HasSuffix(entry.Name(), ".csv") {
			k.Errorf("%s is no whole export: %v", entry.Name(), err)
		}
	}
}
