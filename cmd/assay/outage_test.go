package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// cable carries a program's connections to one of its servers, and can be cut.
type cable struct {
	mu   sync.Mutex
	cut  bool
	ends []net.Conn
}

// cableTo puts a cable between the program and the server that an environment variable names.
func (p *program) cableTo(variable string) *cable {
	address, err := url.Parse(p.setting(variable))
	require.NoError(p.t, err)
	listener, err := new(net.ListenConfig).Listen(p.t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(p.t, err)
	c, server := &cable{}, address.Host
	p.t.Cleanup(func() {
		_ = listener.Close()
		c.setCut(true)
	})
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := new(net.Dialer).DialContext(p.t.Context(), "tcp", server); err == nil {
				c.join(near, far)
			}
		}
	}()
	address.Host = listener.Addr().String()
	p.env = append(p.env, variable+"="+address.String())
	return c
}

func (c *cable) join(near, far net.Conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ends = append(c.ends, near, far)
	for from, to := range map[net.Conn]net.Conn{near: far, far: near} {
		go func(cut bool) {
			if !cut {
				_, _ = io.Copy(to, from)
			}
			_ = to.Close()
		}(c.cut)
	}
}

func (c *cable) setCut(cut bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, end := range c.ends {
		_ = end.Close()
	}
	c.cut, c.ends = cut, nil
}

// heapTaken is the most heap that the process has ever had, in megabytes.
func (s *serving) heapTaken(t *testing.T) float64 {
	t.Helper()
	_, metrics := s.get(t, "/metrics")
	taken, err := strconv.ParseFloat(regexp.MustCompile(`\ngo_memstats_heap_sys_bytes (\S+)`).FindStringSubmatch(metrics)[1], 64)
	require.NoError(t, err)
	return taken / 1e6
}

// endless repeats a text for ever.
type endless struct {
	text string
	sent atomic.Int64
}

func (e *endless) Read(p []byte) (int, error) {
	at := int(e.sent.Add(int64(len(p)))) - len(p)
	for i := range p {
		p[i] = e.text[(at+i)%len(e.text)]
	}
	return len(p), nil
}

func TestWithClickHouseAwayTheLastFiguresAreServed(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	p.env = append(p.env, "GOGC=100")
	key, link := p.key("ingest"), p.cableTo("ASSAY_CLICKHOUSE")
	s := p.serve("serve")
	s.push(t, key, "probes", someProbes())
	s.await(t, countsQuery, someCounts)

	link.setCut(true)
	s.awaitMetric(t, "assay_clickhouse_up 0")
	s.WithKey(key).Expect(t, countsQuery, someCounts)
	waitFor(t, "the age to show", func() bool {
		var reply struct{ Status struct{ DataAgeSeconds int } }
		s.Query(t, `{status{dataAgeSeconds}}`, nil, &reply)
		return reply.Status.DataAgeSeconds >= 3
	})
	require.Equal(t, "UNAVAILABLE: the database is not reachable: try again shortly", s.Refusal(t, `{entity(id:"service:api"){probeSeries{passed}}}`, nil))

	// Far more is offered than may be held.
	const offered = 100 << 20
	flood, pushed := &endless{text: "service:api," + wholeHoursAgo(2) + ",yes," + strings.Repeat(" ", 60) + "\n"}, make(chan string)
	go func() {
		rows := io.LimitReader(flood, int64(offered/len(flood.text)*len(flood.text)))
		status, reply := post(t, s.base+"/ingest/probes", key, io.MultiReader(strings.NewReader("entity,at,passed,reason\n"), rows))
		pushed <- fmt.Sprint(status, " ", reply)
	}()
	waitFor(t, "the push to stall", func() bool {
		before := flood.sent.Load()
		time.Sleep(time.Second)
		return before > 0 && flood.sent.Load() == before
	})
	require.Less(t, flood.sent.Load(), int64(offered*2/3))
	require.Less(t, s.heapTaken(t), 300.0)

	link.setCut(false)
	require.Contains(t, <-pushed, "200 ")
	s.await(t, countsQuery, `{"entity":{"availability":{"passed":2,"failed":1}}}`)
	s.awaitMetric(t, "assay_clickhouse_up 1")
}

func TestWithRedisAwayReadsGoOnAndProbingPauses(t *testing.T) {
	t.Parallel()
	var probed atomic.Int64
	endpoint := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { probed.Add(1) }))
	defer endpoint.Close()
	p := newProgramOnSharedServers(t)
	admin, reader := p.key("admin"), p.key("read")
	direct := *p
	link := p.cableTo("ASSAY_REDIS")
	s := p.serve("serve", "--config", p.file("assay.yaml", "monitor: {allow_loopback: true}\nprobes: {enabled: true}\naccess: {with_key: {per_minute: 5}}"))

	link.setCut(true)
	s.awaitMetric(t, "assay_redis_up 0")
	answered := 0
	for range 20 {
		if reply := s.WithKey(reader).Ask(t, `{simulated}`, nil); len(reply.Errors) == 0 {
			answered++
		}
	}
	require.GreaterOrEqual(t, answered, 5)
	require.LessOrEqual(t, answered, 10, "a minute may have turned")

	s.push(t, admin, "x402-list?at="+wholeHoursAgo(0), fmt.Sprintf(`{"items":[{"resource":%q,"type":"http","accepts":[]}]}`, endpoint.URL+"/quote"))
	direct.run("rebuild") // so that the prober has figures with the new service in them
	s.await(t, `{entities{totalCount}}`, `{"entities":{"totalCount":1}}`)
	time.Sleep(6 * time.Second)
	require.Zero(t, probed.Load())

	link.setCut(false)
	waitFor(t, "probing to go on", func() bool { return probed.Load() > 0 })
	s.awaitMetric(t, "assay_redis_up 1")
}

func TestBombsAreRefusedInLittleMemory(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	p.env = append(p.env, "GOGC=100")
	key, s := p.key("ingest"), p.serve("serve")
	packed := func(text string) []byte {
		var member bytes.Buffer
		packer := gzip.NewWriter(&member)
		_, _ = io.WriteString(packer, text)
		require.NoError(t, packer.Close())
		return member.Bytes()
	}
	bomb := func(start, filler string) io.Reader { // of 8 GB
		return bytes.NewReader(append(packed(start), bytes.Repeat(packed(strings.Repeat(filler, 8<<20)), 1000)...))
	}
	for _, c := range []struct {
		path string
		body io.Reader
		want string
	}{
		{"/ingest/probes", bomb("", "0"), "longer than"},
		{"/ingest/probes", bomb("entity,at,passed\n", "\n"), "expands more than"},
		{"/ingest/mcp-registry?at=2026-01-01", bomb(`{"servers":[`, " "), "BAD_USER_INPUT"},
		{"/ingest/probes", bomb("[", " "), "BAD_USER_INPUT"},
		{"/ingest/probes", io.LimitReader(&endless{text: "a"}, 1<<40), "longer than"},
		{"/graphql", strings.NewReader(`{"query":"{simulated ` + strings.Repeat("@a", 100_000) + `}"}`), "more than 10000 tokens"},
	} {
		began := time.Now()
		_, reply := post(t, s.base+c.path, key, c.body)
		t.Logf("%s: %s", time.Since(began), reply)
		require.Regexp(t, c.want, reply)
		require.Less(t, s.heapTaken(t), 150.0, reply)
	}
}

// The test runs itself again where it may mount a small disk that no other process sees.
func TestAFullDiskGivesAClearErrorAndNoDamage(t *testing.T) {
	t.Parallel()
	disk := os.Getenv("TEST_SMALL_DISK")
	if disk == "" {
		const mount = `mount -t tmpfs -o size=64m tmpfs "$TEST_SMALL_DISK" && exec "$@"`
		inside := func(args ...string) ([]byte, error) {
			command := exec.CommandContext(t.Context(), "unshare", append([]string{"-rm", "sh", "-c", mount, "sh"}, args...)...)
			command.Env = append(os.Environ(), "TEST_SMALL_DISK="+t.TempDir())
			return command.CombinedOutput()
		}
		if output, err := inside("true"); err != nil {
			t.Skipf("needs Linux's user namespaces: %v %s", err, output)
		}
		output, err := inside(os.Args[0], "-test.run=^"+t.Name()+"$")
		require.NoError(t, err, string(output))
		return
	}
	p := newProgram(t)
	p.env = append(p.env, "ASSAY_DATA="+filepath.Join(disk, "data"))
	s := p.serve("serve")
	key := p.key("admin")
	s.push(t, key, "probes", someProbes())
	s.await(t, countsQuery, someCounts)

	filler, more := filepath.Join(disk, "filler"), "entity,at,passed\nservice:api,"+wholeHoursAgo(1)+",yes\n"
	require.ErrorContains(t, os.WriteFile(filler, make([]byte, 64<<20), 0o600), "no space left")
	status, reply := post(t, s.base+"/ingest/probes", key, strings.NewReader(more))
	require.Equal(t, http.StatusInsufficientStorage, status, reply)
	require.Contains(t, reply, "disk is full")
	require.Regexp(t, "disk is full|no space left", p.fail("import", "probes", p.file("more.csv", more)))
	s.Expect(t, countsQuery, someCounts)

	require.NoError(t, os.Remove(filler))
	s.push(t, key, "probes", more)
	const all = `{"entity":{"availability":{"passed":2,"failed":1}}}`
	s.await(t, countsQuery, all)
	s.stop(t)
	p.serve("serve").Expect(t, countsQuery, all)
}
