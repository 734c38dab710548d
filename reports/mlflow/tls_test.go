package mlflow

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// serveTLS starts a server that demands a client's certificate. It returns its
// address, and a PEM file with its own certificate and key, which a client may use too.
func serveTLS(t *testing.T, handler http.Handler) (address, certificate string) {
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	key := must(x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey))
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	certificate = filepath.Join(t.TempDir(), "both.pem")
	if err := os.WriteFile(certificate, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return server.URL, certificate
}

func TestCertificateVariables(t *testing.T) {
	address, file := serveTLS(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") }))
	for _, c := range []struct{ server, client, insecure, says string }{
		{file, file, "", "<nil>"},
		{filepath.Dir(file), file, "0", "<nil>"},
		{"", file, "TRUE", "<nil>"},
		{"", file, "", "not trusted"},
		{file, "", "", "no answer"},
		{file, file, "1", "contradict"},
		{file, file, "yes", "must be true"},
		{file + "x", file, "", "no PEM certificate"},
		{file, file + "x", "", "unencrypted key"},
	} {
		t.Setenv(serverCertVariable, c.server)
		t.Setenv(clientCertVariable, c.client)
		t.Setenv(insecureVariable, c.insecure)
		client, err := New(address)
		if err == nil {
			err = client.call(t.Context(), "x", object{}, &struct{}{})
		}
		if !strings.Contains(fmt.Sprint(err), c.says) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
