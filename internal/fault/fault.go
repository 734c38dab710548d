// Package fault marks the errors that mean "this input cannot be used", which
// the program reports with exit status 2. Any other error is a failure, status 1.
package fault

import (
	"errors"
	"fmt"
)

type input struct{ error }

func (e input) Unwrap() error { return e.error }

// Input formats an error about unusable input. It should say what to do next.
func Input(format string, args ...any) error {
	return input{fmt.Errorf(format, args...)}
}

// IsInput reports whether err, or an error that it wraps, came from Input.
func IsInput(err error) bool {
	return errors.As(err, new(input))
}
