package mlflow

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"path/filepath"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
)

const (
	serverCertVariable = "MLFLOW_TRACKING_SERVER_CERT_PATH"
	clientCertVariable = "MLFLOW_TRACKING_CLIENT_CERT_PATH"
	insecureVariable   = "MLFLOW_TRACKING_INSECURE_TLS"
)

// tlsConfig follows MLflow's variables, which it hands to Python's requests as verify and cert.
func tlsConfig() (*tls.Config, error) {
	config := &tls.Config{}
	switch value := os.Getenv(insecureVariable); strings.ToLower(value) {
	case "true", "1":
		config.InsecureSkipVerify = true
	case "false", "0", "":
	default:
		return nil, fault.Input("%s must be true, false, 1 or 0, not %q", insecureVariable, value)
	}
	if path := os.Getenv(serverCertVariable); path != "" {
		if config.InsecureSkipVerify {
			return nil, fault.Input("%s and %s contradict each other; unset one", insecureVariable, serverCertVariable)
		}
		var err error
		if config.RootCAs, err = authorities(path); err != nil {
			return nil, err
		}
	}
	if path := os.Getenv(clientCertVariable); path != "" {
		pair, err := tls.LoadX509KeyPair(path, path)
		if err != nil {
			return nil, fault.Input("%s must name a PEM file with a certificate and its unencrypted key: %w", clientCertVariable, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// authorities reads the certificates in a PEM file, or in a folder of them.
func authorities(path string) (*x509.CertPool, error) {
	files := []string{path}
	entries, _ := os.ReadDir(path) // a file has none
	for _, entry := range entries {
		files = append(files, filepath.Join(path, entry.Name()))
	}
	pool, found := x509.NewCertPool(), false
	for _, file := range files {
		text, _ := os.ReadFile(file)
		found = pool.AppendCertsFromPEM(text) || found
	}
	if !found {
		return nil, fault.Input("%s: no PEM certificate can be read in %s", serverCertVariable, path)
	}
	return pool, nil
}
