package cli

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/listing"
	"github.com/rmfbench/rmfbench/store"
)

type rmCommand struct {
	Runs     []string  `arg:"" optional:"" name:"run" help:"Ids, or starts of keys."`
	Filter   runFilter `embed:""`
	DryRun   bool      `xor:"dry" help:"List what would be removed."`
	DeadHost string    `xor:"dry" placeholder:"HOST" help:"Remove nothing, but mark the runs that HOST left running as interrupted. Only a store on a network file system needs this."`
}

// Validate refuses an empty list, such as an unset shell variable gives: as no
// filter at all, it would remove more than was meant.
func (c *rmCommand) Validate(parsed *kong.Context) error {
	for _, step := range parsed.Path {
		if flag := step.Flag; flag != nil && flag.IsCumulative() && flag.Target.Len() == 0 {
			return fmt.Errorf("--%s is empty", flag.Name)
		}
	}
	return nil
}

func (c *rmCommand) Run(a *app, parsed *kong.Context) error {
	return a.promptly(func() error { return c.remove(a, parsed.Args) })
}

func (c *rmCommand) remove(a *app, args []string) error {
	st, err := store.OpenExisting(a.DB)
	if err != nil {
		return err
	}
	defer st.Close()
	if err := refuseAmbiguous(st, args); err != nil {
		return err
	}
	filter, err := c.Filter.filter(st)
	if err != nil {
		return err
	}
	for _, name := range c.Runs {
		r, err := st.Find(name)
		if err != nil {
			return err
		}
		filter.IDs = append(filter.IDs, r.ID)
	}
	if c.DeadHost != "" {
		if !filter.IsEmpty() {
			return fault.Input("--dead-host takes no runs or filters")
		}
		released, err := st.Release(c.DeadHost)
		if err == nil {
			fmt.Fprintf(a.stdout, "Marked %s of %s as interrupted.\n", words.Count(released, "run"), c.DeadHost)
		}
		return err
	}
	removal, err := st.Remove(filter, c.DryRun)
	if err != nil {
		return err
	}
	return c.report(a, removal)
}

// refuseAmbiguous looks for a list, as it was typed, that could also be one name with a comma.
func refuseAmbiguous(st *store.Store, args []string) error {
	experiments, err := st.Experiments()
	if err != nil {
		return err
	}
	methods, datasets, err := st.MethodsAndDatasets()
	known := map[string][]string{"--experiment": experiments, "--method": methods, "--dataset": datasets}
	for i, arg := range args {
		flag, list, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			list = args[i+1]
		}
		for _, name := range known[flag] {
			if strings.Contains(name, ",") && strings.Contains(","+list+",", ","+name+",") {
				return fault.Input(`%s %s is ambiguous, since %q is itself a name; for that one, write \, for each comma, in quotes, and for several, repeat %[1]s`, flag, list, name)
			}
		}
	}
	return err
}

func (c *rmCommand) report(a *app, removal store.Removal) error {
	verb, what := "Removed", words.Count(len(removal.Runs), "run")
	if removal.Sweeps > 0 {
		what += " and " + words.Count(removal.Sweeps, "sweep")
	}
	if c.DryRun {
		verb = "Would remove"
	}
	if c.DryRun && len(removal.Runs) > 0 {
		if err := listing.Write(a.stdout, "text", removal.Runs, listing.Brief(removal.Runs)); err != nil {
			return err
		}
	}
	fmt.Fprintf(a.stdout, "%s %s.\n", verb, what)
	if n := len(removal.Shared); n > 0 {
		fmt.Fprintf(a.stdout, "Kept %s that another experiment plans too.\n", words.Count(n, "run"))
	}
	if n := len(removal.Live); n > 0 {
		first := removal.Live[0]
		return fmt.Errorf("kept %s still running, such as run %d on %s; stop its process first", words.Count(n, "run"), first.ID, first.Host)
	}
	return nil
}
