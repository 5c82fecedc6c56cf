package probing

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/netip"
	"sync/atomic"
	"time"

	"assay/internal/sim/simservices"
)

// target answers every request with one x402 challenge, and takes as little of the cores as it can.
// The gate gives a host two checks in five minutes, so it answers on every loopback address, each of which is a host.
type target struct {
	listener net.Listener
	reply    []byte

	answered atomic.Int64
	firstAt  atomic.Pointer[time.Time]
}

func newTarget(ctx context.Context) (*target, error) {
	recorder := httptest.NewRecorder()
	simservices.Challenge(recorder, "10000")
	challenge := recorder.Result()
	defer func() { _ = challenge.Body.Close() }()
	challenge.Close, challenge.ContentLength = true, int64(recorder.Body.Len())
	reply, err := httputil.DumpResponse(challenge, true)
	if err != nil {
		return nil, err
	}
	listener, err := (&net.ListenConfig{Control: onlyLoopback, KeepAlive: -1}).Listen(ctx, "tcp4", ":0")
	if err != nil {
		return nil, err
	}
	t := &target{listener: listener, reply: reply}
	go t.serve()
	return t, nil
}

func (t *target) close() { _ = t.listener.Close() }

// url is the target under its i-th address.
func (t *target) url(i int) string {
	address := netip.AddrFrom4([4]byte{127, byte(1 + i/250/250), byte(i / 250 % 250), byte(1 + i%250)})
	return fmt.Sprintf("http://%s:%d/paid", address, t.listener.Addr().(*net.TCPAddr).Port)
}

func (t *target) serve() {
	for {
		connection, err := t.listener.Accept()
		if err != nil {
			return
		}
		if t.firstAt.Load() == nil {
			t.firstAt.Store(new(time.Now()))
		}
		go t.answer(connection)
	}
}

func (t *target) answer(connection net.Conn) {
	defer func() { _ = connection.Close() }()
	request := make([]byte, 0, 512)
	for !bytes.HasSuffix(request, []byte("\r\n\r\n")) {
		n, err := connection.Read(request[len(request):cap(request)])
		if request = request[:len(request)+n]; err != nil || n == 0 {
			return
		}
	}
	if _, err := connection.Write(t.reply); err == nil {
		t.answered.Add(1)
	}
}
