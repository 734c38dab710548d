package cli

import "time"

// promptly runs a command that may be killed at any moment without loss. After Ctrl-C it
// has a second to end by itself, since a wait for a lock or a full pipe heeds no context.
func (a *app) promptly(command func() error) error {
	ended := make(chan error, 1)
	go func() { ended <- command() }()
	select {
	case err := <-ended:
		return err
	case <-a.ctx.Done():
	}
	select {
	case err := <-ended:
		return err
	case <-time.After(time.Second):
		return a.ctx.Err()
	}
}
