package testenv

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Fault is what a Proxy does to a request.
type Fault int

// The faults.
const (
	NoFault    Fault = iota
	Disconnect       // the connection closes before the server has the request
	Garble           // the text is replaced by brackets, so that the server refuses the request
	LoseReply        // ClickHouse does the first, whose connection closes in place of the reply; any further try is garbled
	Hang             // the request goes nowhere, and the connection stays open
)

// Proxy stands between a client and one of the test's servers, to count requests and to make them fail.
// ClickHouse's and Redis's protocols both carry a request's text as it is.
type Proxy struct {
	URL        string // the server's, with the proxy's address
	ReplyBytes atomic.Int64
	rule       atomic.Pointer[proxyRule]
}

type proxyRule struct {
	text    []byte
	fault   Fault
	before  func()
	matches atomic.Int64
}

// NewProxy passes everything on until On is called.
func NewProxy(t testing.TB, serverURL string) *Proxy {
	t.Helper()
	address, err := url.Parse(serverURL)
	require.NoError(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	server := address.Host
	address.Host = listener.Addr().String()
	p := &Proxy{URL: address.String()}
	p.Mend()
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(t, client, server)
		}
	}()
	return p
}

// On gives a fault to each request that contains the text, in place of any earlier rule. It returns a count of them.
func (p *Proxy) On(text string, fault Fault) (matches func() int64) {
	rule := &proxyRule{text: []byte(text), fault: fault, before: func() {}}
	p.rule.Store(rule)
	return rule.matches.Load
}

// Before calls do before it passes on each request that contains the text, in place of any earlier rule.
func (p *Proxy) Before(text string, do func()) {
	p.rule.Store(&proxyRule{text: []byte(text), before: do})
}

// Mend has every request passed on again.
func (p *Proxy) Mend() { p.On("", NoFault) }

func (p *Proxy) serve(t testing.TB, client net.Conn, address string) {
	defer func() { _ = client.Close() }()
	server, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	if err != nil {
		return
	}
	hangUp := sync.OnceFunc(func() {
		_ = client.Close()
		_ = server.Close()
	})
	defer hangUp()
	replies := &replyWriter{client: client, sent: &p.ReplyBytes}
	go func() {
		defer hangUp()
		_, _ = io.Copy(replies, server)
	}()
	buffer := make([]byte, 1<<20)
	for {
		n, err := client.Read(buffer)
		if err != nil {
			return
		}
		switch p.faultOf(buffer[:n]) {
		case Disconnect:
			return
		case Hang:
			continue
		case LoseReply:
			replies.doomed.Store(true)
		case NoFault, Garble:
		}
		if _, err := server.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// faultOf garbles the request, if that is its fault.
func (p *Proxy) faultOf(request []byte) Fault {
	rule := p.rule.Load()
	at := bytes.Index(request, rule.text)
	if at < 0 {
		return NoFault
	}
	repeated := rule.matches.Add(1) > 1
	rule.before()
	if rule.fault == Garble || rule.fault == LoseReply && repeated {
		copy(request[at:], bytes.Repeat([]byte(")"), len(rule.text)))
		return Garble
	}
	return rule.fault
}

// replyWriter lets a doomed ClickHouse statement run to its end, which is a last byte of 5, and then fails.
type replyWriter struct {
	client net.Conn
	sent   *atomic.Int64
	doomed atomic.Bool
}

func (w *replyWriter) Write(reply []byte) (int, error) {
	const endOfStream = 5
	if w.doomed.Load() && reply[len(reply)-1] == endOfStream {
		return 0, io.ErrClosedPipe
	}
	w.sent.Add(int64(len(reply)))
	return w.client.Write(reply)
}

// SkipOnCluster skips a test that needs a single server.
func SkipOnCluster(t testing.TB, why string) {
	t.Helper()
	if os.Getenv(clusterVariable) != "" {
		t.Skip("not on a cluster: " + why)
	}
}
