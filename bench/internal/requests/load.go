// Package requests loads an HTTP server as fast as it answers, and checks every reply.
package requests

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// Connections is how many requests are under way at once, each on a connection that stays open.
const Connections = 16

const patience = 30 * time.Second

// Target is a server and the API keys to use on it. Each request takes a key at random, so that none reaches its rate limit.
type Target struct {
	URL  string
	Keys []string
}

// Authorization returns the header value for one request.
func (t Target) Authorization() string { return "Bearer " + t.Keys[rand.IntN(len(t.Keys))] }

// Measurement is the outcome of one load.
type Measurement struct {
	Requests   int
	PerSecond  float64
	P99        time.Duration
	ReplyBytes int // the mean
	Reused     int // replies that the server says came from its cache
}

// Run posts the workload to the target's /graphql for so long. One wrong reply fails it.
func Run(ctx context.Context, target Target, w Workload, length time.Duration) (Measurement, error) {
	clients := make([]client, Connections)
	group, ctx := errgroup.WithContext(ctx)
	began := time.Now()
	for i := range clients {
		group.Go(func() error { return clients[i].run(ctx, target, w, began.Add(length)) })
	}
	if err := group.Wait(); err != nil {
		return Measurement{}, err
	}
	took := time.Since(began)
	var m Measurement
	var waits []time.Duration
	for _, c := range clients {
		waits, m.ReplyBytes, m.Reused = append(waits, c.waits...), m.ReplyBytes+c.bytes, m.Reused+c.reused
	}
	if m.Reused > 0 && !w.repeats {
		return Measurement{}, fmt.Errorf("%d replies came from the cache, where none may", m.Reused)
	}
	slices.Sort(waits)
	m.Requests, m.PerSecond = len(waits), float64(len(waits))/took.Seconds()
	m.P99, m.ReplyBytes = waits[len(waits)*99/100], m.ReplyBytes/len(waits)
	return m, nil
}

// client writes its requests by hand, since net/http's would take as much of the shared cores as the server does.
type client struct {
	connection net.Conn
	reader     *bufio.Reader
	reply      bytes.Buffer

	waits         []time.Duration
	bytes, reused int
}

func (c *client) run(ctx context.Context, target Target, w Workload, end time.Time) (err error) {
	address := strings.TrimPrefix(target.URL, "http://")
	if c.connection, err = new(net.Dialer).DialContext(ctx, "tcp", address); err != nil {
		return err
	}
	defer func() { _ = c.connection.Close() }()
	defer context.AfterFunc(ctx, func() { _ = c.connection.Close() })()
	if err := c.connection.SetDeadline(end.Add(patience)); err != nil {
		return err
	}
	c.reader = bufio.NewReaderSize(c.connection, 64<<10)
	head := "POST /graphql HTTP/1.1\r\nHost: " + address + "\r\nContent-Type: application/json\r\n"
	if w.gzipped {
		head += "Accept-Encoding: gzip\r\n"
	}
	random := rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	var request, body, checked []byte
	for sent := time.Now(); sent.Before(end) || len(c.waits) == 0; sent = time.Now() {
		var want shape
		body, want = w.next(body[:0], random)
		request = fmt.Appendf(request[:0], "%sAuthorization: %s\r\nContent-Length: %d\r\n\r\n%s", head, target.Authorization(), len(body), body)
		if err := c.exchange(request); err != nil {
			return err
		}
		c.waits, c.bytes = append(c.waits, time.Since(sent)), c.bytes+c.reply.Len()
		if w.repeats && checked != nil && bytes.Equal(c.reply.Bytes(), checked) {
			continue
		}
		text := c.reply.Bytes()
		if w.gzipped {
			if text, err = gunzip(text); err != nil {
				return fmt.Errorf("the reply is not gzipped: %w", err)
			}
		}
		if err := want.check(text, len(c.waits)%parseEvery == 1); err != nil {
			return fmt.Errorf("%w: asked %s and got %.400s", err, body, text)
		}
		if w.repeats {
			checked = append(checked[:0], c.reply.Bytes()...)
		}
	}
	return nil
}

func gunzip(packed []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

func (c *client) exchange(request []byte) error {
	if _, err := c.connection.Write(request); err != nil {
		return err
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	c.reply.Reset()
	if _, err := c.reply.ReadFrom(response.Body); err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("status %s: %.400s", response.Status, c.reply.Bytes())
	}
	if strings.HasSuffix(response.Header.Get("Cache-Status"), "hit") {
		c.reused++
	}
	return nil
}
