package payment

import (
	"regexp"
	"strings"
)

// addressRule is what a family of chains takes as a recipient, and which of those nobody holds the key of.
type addressRule struct{ format, burn *regexp.Regexp }

func ruleOf(format, burn string) addressRule {
	return addressRule{regexp.MustCompile(`^(` + format + `)$`), regexp.MustCompile(`^(` + burn + `)$`)}
}

var addressRules = map[string]addressRule{
	"eip155":   ruleOf(`0x[0-9a-f]{40}`, `0x(0{39}[0-9]|0{36}dead|dead0{36}|dead0{18}42069420694206942069|e{40}|f{40})`),
	"solana":   ruleOf(`[1-9A-HJ-NP-Za-km-z]{32,44}`, `1{32}|1nc1nerator1{32}`),
	"stellar":  ruleOf(`[GC][A-Z2-7]{55}|M[A-Z2-7]{68}`, `GA{52}WHF`),
	"algorand": ruleOf(`[A-Z2-7]{58}`, `A{52}Y5HFKQ`),
	"aptos":    ruleOf(`0x[0-9a-f]{1,64}`, `0x0+(dead)?`),
	"sui":      ruleOf(`0x[0-9a-f]{1,64}`, `0x0+(dead)?`),
	"hedera":   ruleOf(`[0-9]+\.[0-9]+\.[0-9]+(-[a-z]{5})?|0x[0-9a-f]{40}`, `0\.0\.0|0x0{40}`),
	"near":     ruleOf(`[a-z0-9][-_.a-z0-9]{0,62}[a-z0-9]`, `system|0{64}`),
	"xrpl":     ruleOf(`r[1-9A-HJ-NP-Za-km-z]{24,34}|X[1-9A-HJ-NP-Za-km-z]{46}`, `r{21}hoLvTp|r{20}BZbvji`),
}

// recipientFlaw takes any recipient in a family whose format is not known.
func (n Network) recipientFlaw(recipient, asset string) Flaw {
	rule, known := addressRules[n.family()]
	switch {
	case recipient == "", known && !rule.format.MatchString(recipient):
		return BadRecipient
	case recipient == asset, known && rule.burn.MatchString(recipient): // a token's own contract keeps what it is sent
		return BurnAddress
	}
	return ""
}

// normalAddress lowers hexadecimal addresses, whose letter case is only a checksum. Others are case-sensitive.
func normalAddress(address string) string {
	if lower := strings.ToLower(address); strings.HasPrefix(lower, "0x") {
		return lower
	}
	return address
}
