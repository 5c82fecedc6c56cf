package httpapi

import (
	"context"
	"net"
)

// maxHeld is above the 4 KiB in which net/http hands over the start of a reply.
const maxHeld = 8 << 10

// gatherer is a connection that can send a reply in one system call. net/http takes two for any over 4 KiB,
// and each wakes the caller.
type gatherer struct {
	*net.TCPConn
	gathering bool
	held      []byte
}

type gatheringListener struct{ net.Listener }

func (l gatheringListener) Accept() (net.Conn, error) {
	connection, err := l.Listener.Accept()
	if tcp, is := connection.(*net.TCPConn); is {
		return &gatherer{TCPConn: tcp}, err
	}
	return connection, err
}

type connectionKey struct{}

func withConnection(ctx context.Context, connection net.Conn) context.Context {
	return context.WithValue(ctx, connectionKey{}, connection)
}

// gather sends together what write writes to the request's connection.
func gather(ctx context.Context, write func()) {
	g, able := ctx.Value(connectionKey{}).(*gatherer)
	if !able {
		write()
		return
	}
	g.gathering = true
	write()
	if g.gathering = false; len(g.held) > 0 {
		_ = g.sendWith(nil) // it fails only when the caller has gone, which the next read finds
	}
}

func (g *gatherer) Write(p []byte) (int, error) {
	switch {
	case !g.gathering:
		return g.TCPConn.Write(p)
	case len(g.held)+len(p) <= maxHeld:
		g.held = append(g.held, p...)
	default:
		if err := g.sendWith(p); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (g *gatherer) sendWith(p []byte) error {
	parts := net.Buffers{g.held, p}
	g.held = g.held[:0]
	_, err := parts.WriteTo(g.TCPConn)
	return err
}
