package cli

import (
	"io"

	"github.com/rmfbench/rmfbench/internal/output"
)

// writeFile is how every command writes a file that the user named.
func (a *app) writeFile(path string, write func(io.Writer) error) error {
	return output.File(path, write)
}
