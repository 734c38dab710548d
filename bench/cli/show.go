package cli

import (
	"github.com/rmfbench/rmfbench/reports/listing"
	"github.com/rmfbench/rmfbench/store"
)

type showCommand struct {
	Which string `arg:"" name:"run" help:"The run's id, or the start of its key."`
	JSON  bool   `help:"Print JSON, with the whole curves."`
}

func (c *showCommand) Run(a *app) error {
	st, err := store.OpenExisting(a.DB)
	if err != nil {
		return err
	}
	defer st.Close()
	r, err := st.Find(c.Which)
	if err != nil {
		return err
	}
	detail, err := listing.Describe(st, r)
	if err != nil {
		return err
	}
	if c.JSON {
		return detail.WriteJSON(a.stdout)
	}
	return detail.WriteText(a.stdout)
}
