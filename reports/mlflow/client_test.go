package mlflow

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rmfbench/rmfbench/internal/fault"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// serve starts a stand-in for what a real server cannot be made to do.
func serve(t *testing.T, credentials string, handler http.HandlerFunc) (*Client, *httptest.Server) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, err := New(strings.Replace(server.URL, "://", "://"+credentials, 1) + "/prefix/#/experiments/1")
	if err != nil {
		t.Fatal(err)
	}
	c.pause = 0
	return c, server
}

func TestCredentialsAreSentAndNeverShown(t *testing.T) {
	for name, c := range map[string]struct{ inAddress, user, password, want string }{
		"token":       {want: "Bearer s3cret"},
		"address":     {inAddress: "me:s3cret@", want: "Basic bWU6czNjcmV0"},
		"environment": {user: "me", password: "s3cret", want: "Basic bWU6czNjcmV0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("MLFLOW_TRACKING_TOKEN", "s3cret\n")
			t.Setenv("MLFLOW_TRACKING_USERNAME", c.user)
			t.Setenv("MLFLOW_TRACKING_PASSWORD", c.password)
			client, server := serve(t, c.inAddress, func(w http.ResponseWriter, r *http.Request) {
				if got := r.Header.Get("Authorization"); got != c.want || r.URL.Path != "/prefix/api/2.0/mlflow/x" {
					t.Errorf("%s with %q", r.URL.Path, got)
				}
				w.WriteHeader(http.StatusBadRequest)
				_ = json.NewEncoder(w).Encode(refusal{"BAD", "I got s3cret in " + c.want})
			})
			echoed := client.call(t.Context(), "x", object{}, &struct{}{})
			server.Close()
			unanswered := client.call(t.Context(), "x", object{}, &struct{}{})
			said := fmt.Sprint(client, echoed, unanswered)
			if !refused(echoed, "BAD") || !strings.Contains(said, "no answer") || regexp.MustCompile("s3cret|bWU6").MatchString(said) {
				t.Error(said)
			}
		})
	}
}

func TestBadAddressesAreNotEchoed(t *testing.T) {
	for _, address := range []string{"", "s3cret:5000", "file:///s3cret", "http://me:s3cret%zz@h", "http://me:12/s3cret@h", "http://me:12#s3cret@h", "http://h?token=s3cret"} {
		if _, err := New(address); !fault.IsInput(err) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: %v", address, err)
		}
	}
}

func TestAnswersThatAreNotMLflows(t *testing.T) {
	for _, c := range []struct {
		status, requests int
		says             string
	}{
		{http.StatusOK, 1, "does not answer as"}, {http.StatusNotFound, 1, "does not answer as"}, {http.StatusTemporaryRedirect, 1, "redirect"},
		{http.StatusUnauthorized, 1, "MLFLOW_TRACKING_TOKEN"}, {http.StatusBadGateway, 1, "502"}, {http.StatusTooManyRequests, 5, "429"},
	} {
		requests := 0
		client, _ := serve(t, "", func(w http.ResponseWriter, _ *http.Request) {
			requests++
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprint(w, "<html>")
		})
		if _, err := client.experiment(t.Context(), "x"); err == nil || !strings.Contains(err.Error(), c.says) || requests != c.requests {
			t.Errorf("status %d: %v, after %d requests", c.status, err, requests)
		}
	}
}

func TestAServerThatWouldIgnoreTheWorkspaceIsRefused(t *testing.T) {
	t.Setenv("MLFLOW_WORKSPACE", "team")
	client, _ := serve(t, "", http.NotFound)
	if err := client.checkWorkspace(t.Context()); !fault.IsInput(err) || !strings.Contains(err.Error(), "has no workspaces") {
		t.Error(err)
	}
}

func TestDatabricksRefusalNamesTheVariable(t *testing.T) {
	client, _ := serve(t, "", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(refusal{"INVALID_PARAMETER_VALUE", "An experiment name must be an absolute path within the Databricks workspace"})
	})
	if _, err := client.experiment(t.Context(), "x"); !fault.IsInput(err) || !strings.Contains(err.Error(), "MLFLOW_EXPERIMENT_NAME") {
		t.Error(err)
	}
}

func TestKeysAreValidAndStayApart(t *testing.T) {
	for _, name := range []string{"mmd_class_Pre-Pro", "train.lr", "mmd_class_α helix"} {
		if safeKey(name) != name {
			t.Errorf("%q became %q", name, safeKey(name))
		}
	}
	valid := regexp.MustCompile(`^[\pL\pN_ -][\pL\pN_. -]*$`)
	for _, name := range []string{"", ".", "..", "../x", "a//b", "<script>|x", "a:b\n", "\xff", strings.Repeat("é", 300)} {
		key := safeKey(name)
		if !valid.MatchString(key) || len(key) > longestKey || !utf8.ValidString(key) || safeKey(name+"?") == safeKey(name+"!") {
			t.Errorf("%q became %q", name, key)
		}
	}
}
