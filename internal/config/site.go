package config

import (
	"net/mail"
	"net/url"
	"strings"
)

// Site is what the web pages say about those who run this installation.
type Site struct {
	URL             string `yaml:"url"`
	Operator        string `yaml:"operator"`
	Contact         string `yaml:"contact"`
	SecurityContact string `yaml:"security_contact"`
	Terms           string `yaml:"terms"`
}

// ContactURI makes a link of a contact, which is an e-mail address or a web URL. It is empty for anything else.
func ContactURI(contact string) string {
	if isWebURL(contact) {
		return contact
	}
	if address, err := mail.ParseAddress(strings.TrimPrefix(contact, "mailto:")); err == nil {
		return "mailto:" + address.Address
	}
	return ""
}

func (s Site) check(c *checker) {
	c.webURL("site.url", s.URL)
	if u, err := url.Parse(s.URL); err == nil && u.Host != "" && strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		c.fail("site.url", "the pages are served from the root of a host: use %s://%s", u.Scheme, u.Host)
	}
	for _, contact := range [][2]string{{"site.contact", s.Contact}, {"site.security_contact", s.SecurityContact}} {
		if key, value := contact[0], contact[1]; value != "" && ContactURI(value) == "" {
			c.fail(key, "%q is neither an e-mail address nor a URL that starts with https://", value)
		}
	}
}
