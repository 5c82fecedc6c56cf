package payment

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"assay/internal/domain/fact"
)

// Challenge is what a 402 reply asks for.
type Challenge struct {
	Protocols fact.Protocols
	Version   uint8 // of x402
	Offers    []fact.Offer
	Warning   string
}

// Decode reads JSON as others really send it: a field of another type than expected is left out, and the rest kept.
func Decode[T any](text []byte, into *T) error {
	err := json.Unmarshal(text, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return nil
	}
	return err
}

// ReadChallenge reads x402's version 2 header or else the body, and notes the other protocols offered.
// It calls body only if the header does not serve.
func ReadChallenge(header http.Header, body func() []byte) Challenge {
	c := Challenge{Protocols: authenticationProtocols(header.Values("WWW-Authenticate"))}
	if encoded := header.Get("Payment-Required"); encoded != "" {
		text, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
		if err == nil && c.readX402(text) {
			return c
		}
		c.Warning = "the PAYMENT-REQUIRED header cannot be decoded, so the body was read instead"
	}
	c.readX402(body())
	return c
}

func (c *Challenge) readX402(text []byte) bool {
	var message struct {
		Version uint8    `json:"x402Version"`
		Accepts []Accept `json:"accepts"`
	}
	if Decode(text, &message) != nil || message.Accepts == nil {
		return false
	}
	c.Protocols |= fact.ProtocolX402
	c.Version = message.Version
	c.Offers = Offers(message.Accepts)
	return true
}

// authItem is a parameter with its value, or else the name of a scheme. A quoted value may hold commas.
var authItem = regexp.MustCompile(`([\w.~+/-]+)(\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?`)

func authenticationProtocols(lines []string) fact.Protocols {
	var protocols fact.Protocols
	for _, line := range lines {
		scheme, has := "", map[string]bool{}
		for _, item := range authItem.FindAllStringSubmatch(line, -1) {
			name := strings.ToLower(item[1])
			if item[2] == "" {
				scheme, has = name, map[string]bool{}
				continue
			}
			has[name] = item[3]+item[4] != ""
			switch {
			case scheme == "payment" && has["id"] && has["realm"] && has["method"] && has["intent"] && has["request"]:
				protocols |= fact.ProtocolMPP
			case (scheme == "l402" || scheme == "lsat") && has["invoice"] && (has["token"] || has["macaroon"]):
				protocols |= fact.ProtocolL402
			}
		}
	}
	return protocols
}
