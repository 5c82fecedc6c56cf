package web

import (
	"regexp"
	"time"
)

// readDate takes the day to view from the address. Today is now.
func (p *page) readDate() error {
	date := p.Param("date")
	p.Params.Del("date")
	if date == "" || date == p.Today() {
		return nil
	}
	day, err := time.Parse(time.DateOnly, date)
	if err != nil {
		return badInput("%.40q is not a date. Write it as year-month-day, such as %s.", date, p.Today())
	}
	if day.After(p.Clock.Now()) {
		return badInput("%s has not begun yet. Today is %s in UTC.", date, p.Today())
	}
	p.Params.Set("date", date)
	p.asOf = new(day.AddDate(0, 0, 1).Add(-time.Millisecond))
	return nil
}

func (p *page) Today() string { return p.Clock.Now().UTC().Format(time.DateOnly) }

// Past is the moment viewed, and nil for now.
func (p *page) Past() *moment {
	if p.asOf == nil {
		return nil
	}
	return &moment{*p.asOf}
}

// Ago says how long before the moment viewed something happened.
func (p *page) Ago(m *moment) string {
	if m == nil {
		return "never"
	}
	if p.Dated {
		return m.Minute()
	}
	return ago(p.Clock.Since(m.Time))
}

// Now is this page without its date. The empty parameter keeps withDate from putting it back.
func (p *page) Now() string {
	params := p.Others()
	params.Set("date", "")
	return address(p.Path(), params, nil)
}

// plainLink finds a link or a form's target that is a page without parameters. Outside text cannot match, since its quotes are escaped.
var plainLink = regexp.MustCompile(`( href| method="post" action)="(/[a-z-]*)(#[^"]*)?"`)

// withDate gives the chosen date to the links that templates spell out, so that none can drop it.
func (p *page) withDate(body []byte) []byte {
	if p.asOf == nil {
		return body
	}
	return plainLink.ReplaceAll(body, []byte(`$1="$2?date=`+p.Param("date")+`$3"`))
}
