// Package mlflow sends runs to an MLflow tracking server through its REST API.
package mlflow

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/reports/tables"
)

// A Client talks to one server. None of its errors holds a credential.
type Client struct {
	base          *url.URL // without credentials
	authorization string
	secrets       []string
	workspace     string
	http          *http.Client
	pause         time.Duration // before the first retry
}

// New returns a client for the server at an http or https address. It signs in
// with the address's user and password, else with MLFLOW_TRACKING_USERNAME and
// MLFLOW_TRACKING_PASSWORD, else with MLFLOW_TRACKING_TOKEN. It reads
// MLFLOW_WORKSPACE and the certificate variables as MLflow's own client does.
func New(address string) (*Client, error) {
	base, err := url.Parse(strings.TrimSpace(address))
	// An @ anywhere else is the end of a password with an unescaped / or #.
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Hostname() == "" ||
		base.RawQuery != "" || strings.Contains(base.Path+base.Fragment, "@") {
		return nil, fault.Input("--mlflow needs an address like http://localhost:5000, without a query; put a token in MLFLOW_TRACKING_TOKEN")
	}
	user, password := os.Getenv("MLFLOW_TRACKING_USERNAME"), os.Getenv("MLFLOW_TRACKING_PASSWORD")
	token := strings.TrimSpace(os.Getenv("MLFLOW_TRACKING_TOKEN"))
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if transport.TLSClientConfig, err = tlsConfig(); err != nil && base.Scheme == "https" {
		return nil, err
	}
	c := &Client{base: base, workspace: strings.TrimSpace(os.Getenv("MLFLOW_WORKSPACE")), pause: time.Second, http: &http.Client{
		Transport: transport,
		Timeout:   5 * time.Minute,
		// A redirect would turn a POST into a GET, or take the credentials elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if base.User != nil {
		user = base.User.Username()
		password, _ = base.User.Password()
	}
	if base.User != nil || user != "" && password != "" {
		pair := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
		c.authorization, c.secrets = "Basic "+pair, []string{pair, cmp.Or(password, user)}
	} else if token != "" {
		c.authorization, c.secrets = "Bearer "+token, []string{token}
	}
	base.User, base.Fragment = nil, "" // an address copied from the browser ends in #/experiments/…
	return c, nil
}

// String is the server's address, safe to print.
func (c *Client) String() string { return c.base.String() }

// checkWorkspace refuses a server without workspaces. One from before MLflow 3.10
// would ignore the header, and show the runs to all of its users.
func (c *Client) checkWorkspace(ctx context.Context) error {
	if c.workspace == "" {
		return nil
	}
	var info struct {
		Enabled bool `json:"workspaces_enabled"`
	}
	err := c.call(ctx, "../../3.0/mlflow/server-info", url.Values{}, &info)
	if err == nil && !info.Enabled || errors.Is(err, errForeign) || refused(err, "FEATURE_DISABLED") || refused(err, "ENDPOINT_NOT_FOUND") {
		return fault.Input("MLFLOW_WORKSPACE is %q, but %s has no workspaces; unset it, or start the server with --enable-workspaces", c.workspace, c)
	}
	return err
}

// A refusal is an error in MLflow's own words.
type refusal struct {
	Code    string `json:"error_code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return r.Code + ": " + r.Message }

func refused(err error, code string) bool {
	var r *refusal
	return errors.As(err, &r) && r.Code == code
}

// call sends request, as a query if it is url.Values and otherwise as JSON. It
// retries only what the server turned away unseen: anything else may have taken effect.
func (c *Client) call(ctx context.Context, endpoint string, request, reply any) error {
	const attempts = 5
	for attempt := 1; ; attempt++ {
		status, body, err := c.exchange(ctx, endpoint, request)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
			return fault.Input("MLflow at %s is not trusted (%s); name its authority's certificate in %s", c, c.redact(err.Error()), serverCertVariable)
		}
		if err != nil {
			return fmt.Errorf("no answer from MLflow at %s (%s); once it is up, the same command sends what is missing", c, c.redact(err.Error()))
		}
		if status != http.StatusTooManyRequests && status != http.StatusServiceUnavailable || attempt == attempts {
			return c.interpret(endpoint, status, body, reply)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(c.pause << (attempt - 1)):
		}
	}
}

func (c *Client) exchange(ctx context.Context, endpoint string, request any) (status int, body []byte, err error) {
	const longestReply = 256 << 20
	address, method := c.base.JoinPath("api/2.0/mlflow", endpoint), http.MethodPost
	if query, ok := request.(url.Values); ok {
		address.RawQuery, method = query.Encode(), http.MethodGet
	} else if body, err = json.Marshal(request); err != nil {
		return 0, nil, err
	}
	r, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	r.Header.Set("Content-Type", "application/json")
	if c.authorization != "" {
		r.Header.Set("Authorization", c.authorization)
	}
	if c.workspace != "" {
		r.Header.Set("X-MLFLOW-WORKSPACE", c.workspace)
	}
	response, err := c.http.Do(r)
	if err != nil {
		return 0, nil, cmp.Or(errors.Unwrap(err), err) // without the address again
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, longestReply))
	return response.StatusCode, body, err
}

func (c *Client) interpret(endpoint string, status int, body []byte, reply any) error {
	var r refusal
	switch {
	case status == http.StatusOK && json.Unmarshal(body, reply) == nil:
		return nil
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fault.Input("MLflow at %s denied access (status %d); check MLFLOW_TRACKING_TOKEN, or MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD, and the server's --allowed-hosts", c, status)
	case json.Unmarshal(body, &r) == nil && r.Code != "":
		r.Code, r.Message = c.redact(r.Code), c.redact(r.Message)
		return fmt.Errorf("MLflow at %s refused %s: %w", c, endpoint, &r)
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests:
		return fmt.Errorf("MLflow at %s failed with status %d; the same command sends what is missing", c, status)
	}
	return c.foreign(status)
}

var errForeign = errors.New("does not answer as an MLflow tracking server")

func (c *Client) foreign(status int) error {
	return fault.Input("%s %w (status %d); give the address of its front page, after any redirect", c, errForeign, status)
}

// redact makes a server's words safe to print.
func (c *Client) redact(text string) string {
	for _, secret := range c.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return tables.Line(clip(text, 500))
}
