package targets

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/router"

	"assay/internal/domain/notice"
	"assay/internal/platform/outbound"
)

// maxTextBytes is under the shortest limit of the chat services, which is Discord's 2,000 characters.
const maxTextBytes = 1900

// hostless are the services whose URL has a token or a name where the host would be. They send to a public host of their own.
var hostless = []string{"discord", "ifttt", "join", "notifiarr", "pushbullet", "pushover", "slack", "teams", "telegram", "wecom"}

// inertMarks stand in for the characters of which Markdown, HTML and chat services make links, mentions and formatting.
var inertMarks = strings.NewReplacer(
	"<", "‹", ">", "›", "&", "＆", "[", "(", "]", ")", "`", "'", "*", "∗", "~", "∼", "|", "¦", "\\", "∖", "@", "＠", "://", ":∕∕", "www.", "www․", "__", "‗",
)

// inert makes outside text safe where the markup is not known.
func inert(text string) string { return inertMarks.Replace(text) }

// shoutrrr sends through the library of that name. The library makes its own connections, so the address rule is applied before.
type shoutrrr struct {
	address string
	scheme  string
	host    string // empty for a service that has its own
	policy  outbound.Policy
}

func newShoutrrr(address string, policy outbound.Policy) (shoutrrr, error) {
	s := shoutrrr{address: address, policy: policy}
	routes := &router.ServiceRouter{}
	u, err := url.Parse(address)
	if err == nil {
		s.scheme, _, _ = strings.Cut(u.Scheme, "+")
		_, err = routes.NewService(s.scheme)
	}
	if err != nil || s.scheme == "logger" {
		known := slices.DeleteFunc(routes.ListServices(), func(name string) bool { return name == "logger" })
		slices.Sort(known)
		return s, fmt.Errorf("the URL must begin with one of shoutrrr's services and ://, which are %s", strings.Join(known, ", "))
	}
	if !slices.Contains(hostless, s.scheme) {
		s.host = u.Hostname()
	}
	if s.scheme == "matrix" {
		return s, nil // reading its URL signs in
	}
	if _, err := router.New(log.New(io.Discard, "", 0), address); err != nil {
		return s, errors.New(failureText(err, address))
	}
	return s, nil
}

func (s shoutrrr) Send(ctx context.Context, n notice.Notice) Outcome {
	ctx, stop := context.WithTimeout(ctx, timeout)
	defer stop()
	sent := make(chan error, 1)
	go func() { sent <- s.send(ctx, plainText(n)) }() // the library takes no context
	var err error
	select {
	case err = <-sent:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return Outcome{Text: failureText(err, s.address)}
	}
	return Outcome{Accepted: true, Text: "accepted by " + s.scheme}
}

func (s shoutrrr) send(ctx context.Context, text string) error {
	if s.host != "" {
		addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", s.host)
		for i := 0; i < len(addresses) && err == nil; i++ {
			err = s.policy.CheckAddr(addresses[i])
		}
		if err != nil {
			return err
		}
	}
	routes, err := router.New(log.New(io.Discard, "", 0))
	if err != nil {
		return err
	}
	service, err := routes.Locate(s.address) // Route would hide why it failed
	if err != nil {
		return err
	}
	return service.Send(text, nil)
}

// plainText has as many events as fit, and counts the rest.
func plainText(n notice.Notice) string {
	text := heading(n)
	for i, e := range n.Events {
		line := "\n" + strings.TrimSpace(e.Line(inert)+" · "+shownTime(e.At)+" "+e.Link)
		if len(text)+len(line) <= maxTextBytes {
			text += line
			continue
		}
		if i == 0 {
			text += strings.ToValidUTF8(line[:maxTextBytes-len(text)], "") + "…"
			continue
		}
		return text + fmt.Sprintf("\nand %d more, which `assay alerts deliveries` lists", len(n.Events)-i)
	}
	return text
}
