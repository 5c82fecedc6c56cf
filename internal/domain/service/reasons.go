package service

import (
	"cmp"

	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
	"assay/internal/platform/outbound"
)

// The reason codes of probes, besides payment's flaws. They are stored, so they never change.
const (
	ReasonOK            = "ok"
	ReasonBadHeader     = "ok-bad-header"
	ReasonReachable     = "reachable"
	ReasonSignIn        = "sign-in-required"
	ReasonPayment       = "payment-required"
	ReasonNotMCP        = "not-mcp"
	ReasonToolsList     = "tools-list-failed"
	ReasonForbidden     = "forbidden"
	ReasonNoPaywall     = "no-payment-asked"
	ReasonNoChallenge   = "no-challenge"
	ReasonOtherProtocol = "other-protocol"
	ReasonThrottled     = "throttled"
	ReasonNotFound      = "not-found"
	ReasonRedirect      = "redirect"
	ReasonServerError   = "server-error"
	ReasonStatus        = "unexpected-status"
	ReasonDNS           = "dns"
	ReasonTimeout       = "timeout"
	ReasonUnreachable   = "unreachable"
	ReasonRefused       = "connection-refused"
	ReasonClosed        = "connection-closed"
	ReasonCertificate   = "bad-certificate"
	ReasonTLS           = "tls"
	ReasonBadResponse   = "bad-response"
	ReasonCredentials   = "credentials-refused"
	ReasonMonitor       = "monitor-fault" // never stored
)

// The reasons for no verdict, besides payment.UnknownNetwork.
const (
	ReasonBotWall        = "bot-wall"
	ReasonOverLimit      = "over-limit"
	ReasonNeedsInput     = "needs-input"
	ReasonNeedsPost      = "needs-post"
	ReasonUnknownVersion = "unknown-version"
	ReasonNeedsHeader    = "needs-header"
)

// The rules of schedule/1. A refusal's code is also a rule, with the interval none.
const (
	RuleReviewed     = "reviewed"
	RuleAlerted      = "alerted"
	RuleDead         = "no-pass-14d"
	RuleUnlisted     = "unlisted-7d"
	RuleBusy         = "payers-100"
	RuleUsed         = "payers-5"
	RuleNew          = "under-3-probes"
	RuleDefault      = "default"
	RuleHostCapacity = "host-capacity"
	RuleWithdrawn    = "withdrawn"
	RuleUnscheduled  = "unscheduled"
)

// ChoosingRules pick an interval from what is known of a service. A schedule under any other rule was imported.
var ChoosingRules = []string{fact.RuleMonitor, RuleAlerted, RuleReviewed, RuleDead, RuleUnlisted, RuleBusy, RuleUsed, RuleNew, RuleDefault}

// OverridingRules, and those of no verdict, set the chosen or imported interval aside for as long as they apply.
var OverridingRules = []string{
	RuleHostCapacity, RuleWithdrawn, RuleUnscheduled, string(outbound.Template), string(outbound.NotHTTP), string(outbound.Malformed),
	string(outbound.NotPublic), string(outbound.OptedOut), string(outbound.NoEndpoint), string(outbound.VerbNotSent),
}

var explanations = map[string]string{
	ReasonOK:            "the reply was as it should be",
	ReasonBadHeader:     "the body has a valid offer, but the PAYMENT-REQUIRED header cannot be decoded",
	ReasonReachable:     "a server answers there, which says nothing about its tools",
	ReasonSignIn:        "a server answers there and wants a sign-in, so its tools are unverified",
	ReasonPayment:       "a server answers there and wants payment, so its tools are unverified",
	ReasonNotMCP:        "what answers there does not complete an MCP handshake",
	ReasonToolsList:     "the server declares tools, and did not list them",
	ReasonForbidden:     "the server refused the handshake, and offered no way to sign in",
	ReasonNoPaywall:     "the route answered without asking for payment",
	ReasonNoChallenge:   "the 402 reply holds no payment challenge",
	ReasonOtherProtocol: "the 402 reply offers MPP or L402, but not x402",
	ReasonThrottled:     "the host asked for fewer requests",
	ReasonNotFound:      "the host has no such route",
	ReasonRedirect:      "the reply is a redirect, and a check follows only a 307 or 308 that adds or drops the last slash",
	ReasonServerError:   "the server reported an error of its own",
	ReasonStatus:        "the status is not one that passes this check",
	ReasonDNS:           "the host's name could not be resolved",
	ReasonTimeout:       "no whole reply came within the time limit",
	ReasonUnreachable:   "there is no route to the host",
	ReasonRefused:       "the host refused the connection",
	ReasonClosed:        "the host closed the connection before it had replied",
	ReasonCertificate:   "the TLS certificate is not valid for the host",
	ReasonTLS:           "the TLS handshake failed",
	ReasonBadResponse:   "the reply is not HTTP",
	ReasonCredentials:   "the server did not accept the monitor's credentials",
	ReasonMonitor:       "this machine ran out of sockets or memory",

	ReasonBotWall:        "a bot wall answered in the service's place",
	ReasonOverLimit:      "the reply is larger, or the exchange longer, than a check allows",
	ReasonNeedsInput:     "the route checks its input before it asks for payment, and the check had none that it accepts",
	ReasonNeedsPost:      "the route does not take GET, and this monitor is set not to send POST",
	ReasonUnknownVersion: "the server speaks only versions of MCP that this monitor does not",
	ReasonNeedsHeader:    "the server is listed with a required header, which no check sends, and it refused the request",

	string(payment.BadNetwork):     "no offer names a network in a form that a client could read",
	string(payment.NoAsset):        "no mainnet offer names an asset",
	string(payment.BadAmount):      "no mainnet offer has an amount that is a whole number from 0 up",
	string(payment.BurnAddress):    "the recipient is an address from which nobody can spend",
	string(payment.NoOffer):        "the challenge has no offer",
	string(payment.NoScheme):       "no offer names a payment scheme",
	string(payment.UnknownNetwork): "it takes payment on a network that this monitor does not know",
	string(payment.TestnetOnly):    "the networks offered are all test networks",
	string(payment.BadRecipient):   "no mainnet offer has a recipient in that network's address format",

	RuleReviewed:     "it has a reviewed listing",
	fact.RuleMonitor: "it is one of the operator's monitors, which are checked at least hourly",
	RuleAlerted:      "one of the operator's alerts names it",
	RuleDead:         "no probe has passed for 14 days",
	RuleUnlisted:     "no registry has listed it for 7 days",
	RuleBusy:         "the registry counts at least 100 payers in 30 days",
	RuleUsed:         "the registry counts 5 to 99 payers in 30 days",
	RuleNew:          "it has had fewer than 3 probes",
	RuleDefault:      "it has few payers, or its usage is unknown",
	RuleHostCapacity: "its host has more services than can be checked politely at their own intervals",
	RuleUnscheduled:  "its opt-out has ended, and no worker has scheduled it since",
	RuleWithdrawn:    "the operator has deleted or retracted its listing",
}

// Explain puts a reason code, a refusal or a schedule's rule into words. Any other text comes back as it is.
func Explain(code string) string {
	code, _ = fact.NoVerdictReason(code)
	return cmp.Or(explanations[code], outbound.Refusal(code).Error())
}
