package probe

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"

	"assay/internal/fact"
	"assay/internal/payment"
	"assay/internal/service"
)

func judgeAvailability(status int, healthy []int) (passed bool, reason string) {
	if slices.Contains(healthy, status) || (len(healthy) == 0 && status/100 == 2) {
		return true, service.ReasonOK
	}
	return false, statusReason(status)
}

func judgeReach(status int) (passed bool, reason string) {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return true, service.ReasonSignIn
	case http.StatusOK, http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusNotAcceptable:
		return true, service.ReasonReachable
	}
	return false, statusReason(status)
}

func judgeX402(status int, challenge payment.Challenge) (passed bool, reason string) {
	flaw := payment.FlawOf(challenge.Offers...)
	switch {
	case status/100 == 2:
		return false, service.ReasonNoPaywall
	case status != http.StatusPaymentRequired:
		return false, statusReason(status)
	case challenge.Protocols == 0:
		return false, service.ReasonNoChallenge
	case challenge.Protocols&fact.ProtocolX402 == 0:
		return false, service.ReasonOtherProtocol
	case flaw != "":
		return false, string(flaw)
	case challenge.Warning != "":
		return true, service.ReasonBadHeader
	}
	return true, service.ReasonOK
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
	case network != nil && network.Timeout():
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

// Silent tells whether nothing at all came back, as would also happen if the monitor were cut off.
func (r Result) Silent() bool {
	return r.Status == nil && (r.Reason == service.ReasonDNS || r.Reason == service.ReasonTimeout || r.Reason == service.ReasonUnreachable)
}
