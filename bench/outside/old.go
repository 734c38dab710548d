package outside

import (
	"context"
	"os"
)

type old = struct {
	Command []string `toml:"command" help:"The program and its arguments, one to an item. No shell reads them."`
	Files   []string `toml:"files" empty:"ok" help:"Further files whose content decides its numbers."`
	Dir     string   `toml:"dir" default:"." help:"The folder in which it runs."`
}

func open(p old) (*Code, error) { return Open(Program{Command: p.Command, Files: p.Files, Dir: p.Dir}) }

// Check is replaced by Open.
func Check(p old) error {
	_, err := open(p)
	return err
}

// Hash is replaced by Open.
func Hash(p old) (string, error) {
	c, err := open(p)
	if err != nil {
		return "", err
	}
	return c.Hash, nil
}

// Run is replaced by Code.Run.
func Run(ctx context.Context, p old, request Request) ([]float64, error) {
	c, err := open(p)
	if err != nil {
		return nil, err
	}
	if request.Folder, err = os.MkdirTemp("", "bench-job-"); err != nil {
		return nil, err
	}
	result, err := c.Run(ctx, request)
	return result.Samples[1], err
}
