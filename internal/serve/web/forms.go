package web

import (
	"net/http"
	"net/url"
	"strings"
)

// maxFormBytes holds the longest message that the API takes, with every character percent-encoded.
const maxFormBytes = 128 << 10

// form runs send and redirects to the address that it gives. If that fails, the form is shown again with what was typed.
func (d Dependencies) form(name string, load loader, send func(*page) (string, error)) http.Handler {
	guard := http.NewCrossOriginProtection()
	guard.SetDenyHandler(d.html("problem", func(*page) error {
		return &problem{http.StatusForbidden, "This form was sent from another site, so nothing was done."}
	}))
	return guard.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		p, err := d.newPage(r)
		if err == nil && r.ParseForm() != nil {
			err = badInput("The form is malformed, or larger than %d KiB.", maxFormBytes>>10)
		}
		if err != nil {
			p.write(w, name, 0, err)
			return
		}
		next, err := send(p)
		if err == nil {
			http.Redirect(w, r, next, http.StatusSeeOther)
			return
		}
		failure := problemOf(r, err)
		p.Problem = failure.text
		p.write(w, name, failure.status, load(p))
	}))
}

// Typed is a field of the form: as it was sent, or else as the address fills it in.
func (p *page) Typed(name string) string {
	return strings.TrimSpace(strings.ReplaceAll(p.request.FormValue(name), "\r\n", "\n"))
}

func loadCorrection(p *page) error {
	p.Title, p.NoIndex = "Report a mistake", true
	if id := p.Param("report"); id != "" {
		if err := p.ask("correction", variables{"id": id}); err != nil {
			return err
		}
		if p.CorrectionReport == nil {
			return notFound("There is no such report.")
		}
	}
	return nil
}

func sendCorrection(p *page) (string, error) {
	if err := p.ask("send-correction", variables{"entity": p.Typed("entity"), "message": p.Typed("message")}); err != nil {
		return "", err
	}
	return "/correction?report=" + url.QueryEscape(p.CorrectionReport.ID), nil
}

func loadOptOut(p *page) error {
	p.Title = "Opt out of checks"
	if host := p.Param("host"); host != "" {
		return p.ask("opt-out", variables{"host": host})
	}
	return nil
}

func sendOptOut(p *page) (string, error) {
	if err := p.ask("send-opt-out", variables{"host": p.Typed("host"), "reason": p.Typed("reason")}); err != nil {
		return "", err
	}
	return "/opt-out?host=" + url.QueryEscape(p.OptOut.Host), nil
}

func sendFeedback(p *page) (string, error) {
	return "/feedback?sent=1", p.ask("send-feedback", variables{"kind": p.Typed("kind"), "message": p.Typed("message")})
}
