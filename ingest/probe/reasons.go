package probe

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"

	"assay/internal/domain/service"
)

// botWallHeaders are those by which the common firewalls say that they answered, with the values that mean so.
var botWallHeaders = map[string][]string{
	"Cf-Mitigated":       {"challenge"},
	"X-Vercel-Mitigated": {"challenge", "deny"},
	"X-Amzn-Waf-Action":  {"challenge", "captcha"},
	"Sg-Captcha":         {"challenge"},
	"X-Dd-B":             {"1", "2"},
}

// isBotWall also takes a 403 web page from a CDN for one, since a block by rule has no header of its own.
func isBotWall(status int, header http.Header) bool {
	for name, values := range botWallHeaders {
		if slices.Contains(values, strings.ToLower(header.Get(name))) {
			return true
		}
	}
	fromCDN := slices.Contains([]string{"cloudflare", "akamaighost", "sucuri/cloudproxy"}, strings.ToLower(header.Get("Server")))
	return status == http.StatusForbidden && fromCDN && strings.HasPrefix(header.Get("Content-Type"), "text/html")
}

// isOverLimit knows net/http's errors for large headers by their text, since they have no type.
func isOverLimit(err error) bool {
	return errors.Is(err, errOverLimit) || strings.Contains(err.Error(), "headers exceeded") || strings.Contains(err.Error(), "header list larger")
}

func statusReason(status int) string {
	switch {
	case status == http.StatusTooManyRequests:
		return service.ReasonThrottled
	case status == http.StatusNotFound, status == http.StatusGone:
		return service.ReasonNotFound
	case status/100 == 3:
		return service.ReasonRedirect
	case status/100 == 5:
		return service.ReasonServerError
	}
	return service.ReasonStatus
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func connectionReason(err error) string {
	isAny := func(targets ...error) bool {
		return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
	}
	network, _ := errors.AsType[net.Error](err)
	switch {
	case isAny(syscall.EMFILE, syscall.ENFILE, syscall.ENOBUFS, syscall.ENOMEM):
		return service.ReasonMonitor
	case is[*net.DNSError](err):
		return service.ReasonDNS
	case isAny(context.DeadlineExceeded), network != nil && network.Timeout():
		return service.ReasonTimeout
	case isAny(syscall.ECONNREFUSED):
		return service.ReasonRefused
	case is[*tls.CertificateVerificationError](err):
		return service.ReasonCertificate
	case is[tls.RecordHeaderError](err), strings.Contains(err.Error(), "tls: "): // alerts have no exported type
		return service.ReasonTLS
	case isAny(io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.EPIPE):
		return service.ReasonClosed
	case is[*net.OpError](err):
		return service.ReasonUnreachable
	}
	return service.ReasonBadResponse
}
