package dashboard

import (
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
)

// policy lets a page load nothing but this server's own files. Styles may be
// inline because those of a figure's SVG are.
const policy = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Loopback reports whether only this machine can reach a host name or address.
func Loopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// guard refuses requests that are addressed to a foreign name, which is how a
// web page reaches a local server through DNS rebinding. The port does not
// matter, so that a tunnel may use any.
func guard(listening string, next http.Handler) http.Handler {
	machine, _ := os.Hostname()
	ours := func(host string) bool {
		if Loopback(host) || Loopback(listening) {
			return Loopback(host)
		}
		_, err := netip.ParseAddr(host) // an address, unlike a name, cannot be rebound
		return err == nil || host != "" && (strings.EqualFold(host, listening) || strings.EqualFold(host, machine))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !ours((&url.URL{Host: r.Host}).Hostname()) {
			http.Error(w, "This dashboard does not answer to that host name. Open the address that bench serve printed.", http.StatusForbidden)
			return
		}
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-cache")
		next.ServeHTTP(w, r)
	})
}
