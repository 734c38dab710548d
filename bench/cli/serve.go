package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/reports/dashboard"
	"github.com/rmfbench/rmfbench/store"
)

type serveCommand struct {
	Host string `default:"127.0.0.1" placeholder:"ADDRESS" help:"Listen on this address (default: 127.0.0.1, this machine only)."`
	Port uint16 `default:"8470" placeholder:"N" help:"Listen on this port (default: 8470); 0 takes any free one."`
}

func (c *serveCommand) Run(a *app) error {
	if c.Host == "" {
		return fault.Input("--host is empty; leave it out to serve this machine only")
	}
	if st, err := store.OpenExisting(a.DB); err == nil {
		_ = st.Close()
	} else if !errors.Is(err, store.ErrMissing) {
		return err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(c.Host, strconv.Itoa(int(c.Port))))
	if err != nil {
		return fault.Input("%w; choose another --host or --port (0 takes any free port)", err)
	}
	address := listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: address.Port}
	}
	fmt.Fprintf(a.stdout, "http://%s/\n", address)
	fmt.Fprintf(a.stderr, "Showing %s; Ctrl-C stops.\n", a.DB)
	if !dashboard.Loopback(c.Host) {
		fmt.Fprintf(a.stderr, "There is no password: whoever can reach %s can read the store.\n", c.Host)
	}
	server := &http.Server{Handler: dashboard.Handler(a.DB, c.Host, a.figureSource), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(a.ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
