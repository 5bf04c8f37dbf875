package bridge

import (
	"crypto/tls"
	"crypto/x509"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// transport loads certificates only once a request needs them, since that takes
// longer than all the rest of a launch.
type transport struct {
	*http.Transport
	trust func()
}

// RoundTripper returns an HTTP transport that honours the proxy variables,
// SSL_CERT_FILE, SSL_CERT_DIR and NODE_EXTRA_CA_CERTS on every system.
func (cfg Config) RoundTripper() http.RoundTripper {
	pool := &http.Transport{
		TLSClientConfig:     &tls.Config{MinVersion: tls.VersionTLS12},
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: acceptTimeout}).DialContext,
		TLSHandshakeTimeout: acceptTimeout,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     90 * time.Second,
		ForceAttemptHTTP2:   true,
		// Pings find a connection that died while the machine slept.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	}
	return &transport{pool, sync.OnceFunc(func() { pool.TLSClientConfig.RootCAs = roots(cfg.logger()) })}
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.GetBody != nil {
		// Given a way to rewind the body, net/http repeats a request that may have run:
		// after an HTTP/2 protocol error, or if it has an Idempotency-Key header.
		once := *req
		once.GetBody = nil
		req = &once
	}
	if req.URL.Scheme == "https" {
		t.trust()
	}
	return t.Transport.RoundTrip(req)
}

// roots adds the user's certificates to the system's. Go itself reads the two
// OpenSSL variables only on Unix, and not on macOS.
func roots(logger *log.Logger) *x509.CertPool {
	pool, err := x509.SystemCertPool()
	if err != nil {
		logger.Print("cannot read the system's certificates: ", err)
		pool = x509.NewCertPool()
	}
	add := func(file string) bool {
		pem, err := os.ReadFile(file)
		return err == nil && pool.AppendCertsFromPEM(pem)
	}
	for _, name := range []string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"} {
		file := os.Getenv(name)
		added := add(file)
		if file != "" && !added {
			logger.Printf("ignoring %s, which does not name a readable PEM file of certificates", name)
		}
	}
	for _, dir := range filepath.SplitList(os.Getenv("SSL_CERT_DIR")) {
		files, err := os.ReadDir(dir)
		if err != nil {
			logger.Print("ignoring a folder in SSL_CERT_DIR that cannot be read")
		}
		for _, file := range files {
			add(filepath.Join(dir, file.Name())) // such a folder holds other files too
		}
	}
	return pool
}
