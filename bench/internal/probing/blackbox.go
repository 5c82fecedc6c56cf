package probing

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/bench/internal/program"
)

// BlackboxProgram is Debian's name for the exporter.
const BlackboxProgram = "prometheus-blackbox-exporter"

// scrapers is how many probes the exporter is asked for at once. More make it no faster.
const scrapers = 32

const blackboxConfig = `
modules:
  paid:
    prober: http
    timeout: 10s
    http: {valid_status_codes: [402], preferred_ip_protocol: ip4, follow_redirects: false}
`

// Blackbox has the exporter, with its file in dir, make so many probes. It is asked for plain text over open connections,
// and its results are only checked, not stored.
func Blackbox(ctx context.Context, dir string, probes int) (Measurement, error) {
	t, err := newTarget(ctx)
	if err != nil {
		return Measurement{}, err
	}
	defer t.close()
	exporter, address, err := startBlackbox(ctx, dir)
	if err != nil {
		return Measurement{}, err
	}
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range scrapers {
		group.Go(func() error {
			return scrape(ctx, address, func() (string, bool) {
				i := int(taken.Add(1)) - 1
				return t.url(i), i < probes
			})
		})
	}
	err = group.Wait()
	end, cpu := time.Now(), exporter.stop()
	if err != nil {
		return Measurement{}, err
	}
	return Measurement{Probes: probes, PerSecond: float64(probes) / end.Sub(*t.firstAt.Load()).Seconds(), CPU: cpu}, nil
}

func startBlackbox(ctx context.Context, dir string) (exporter *process, address string, err error) {
	file := filepath.Join(dir, "blackbox.yml")
	if err := os.WriteFile(file, []byte(blackboxConfig), 0o600); err != nil {
		return nil, "", err
	}
	if address, err = program.FreeAddress(ctx); err != nil {
		return nil, "", err
	}
	if exporter, err = start(ctx, nil, BlackboxProgram, "--config.file", file, "--web.listen-address", address, "--log.level", "error"); err != nil {
		return nil, "", err
	}
	err = exporter.await(func() bool {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		return err == nil && connection.Close() == nil
	})
	if err != nil {
		exporter.stop()
	}
	return exporter, address, err
}

// scrape writes its requests by hand, to leave the cores to the exporter.
func scrape(ctx context.Context, address string, next func() (target string, more bool)) error {
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer func() { _ = connection.Close() }()
	defer context.AfterFunc(ctx, func() { _ = connection.Close() })()
	reader := bufio.NewReader(connection)
	var reply bytes.Buffer
	for target, more := next(); more; target, more = next() {
		if _, err := fmt.Fprintf(connection, "GET /probe?module=paid&target=%s HTTP/1.1\r\nHost: %s\r\n\r\n", url.QueryEscape(target), address); err != nil {
			return err
		}
		response, err := http.ReadResponse(reader, nil)
		if err != nil {
			return err
		}
		reply.Reset()
		_, err = reply.ReadFrom(response.Body)
		if _ = response.Body.Close(); err != nil {
			return err
		}
		if !bytes.Contains(reply.Bytes(), []byte("\nprobe_success 1\n")) {
			return fmt.Errorf("the exporter's probe of %s failed: %.2000s", target, reply.Bytes())
		}
	}
	return nil
}
