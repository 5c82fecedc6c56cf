package web

import (
	"net/http"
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
	return p.Link("/opt-out", "host", p.OptOut.Host), nil
}

func loadFeedback(p *page) error {
	p.Title = "Feedback"
	if id := p.Param("receipt"); id != "" {
		if err := p.ask("feedback", variables{"id": id}); err != nil {
			return err
		}
		if p.FeedbackReceipt == nil {
			return notFound("No message is stored under this receipt.")
		}
	}
	return nil
}

func sendFeedback(p *page) (string, error) {
	if err := p.ask("send-feedback", variables{"kind": p.Typed("kind"), "message": p.Typed("message"), "key": p.Typed("key")}); err != nil {
		return "", err
	}
	return p.Link("/feedback", "receipt", p.FeedbackReceipt.ID), nil
}
