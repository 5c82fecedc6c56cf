package payment

import (
	"maps"
	"slices"

	"assay/internal/domain/fact"
)

// DiffMethod names the rules of Diff.
const DiffMethod = "terms-diff/1"

// Diff classifies how terms differ. Tokens, recipients and schemes are compared on the networks that both have,
// and prices on the tokens that both have, so that a new network or token is one change and not several.
func Diff(before, after fact.Terms) []fact.TermsChange {
	network := func(o fact.Offer) string { return o.Network }
	token := func(o fact.Offer) string { return o.Network + " " + o.Asset }
	amount := func(o fact.Offer) string { return o.Amount }
	differs := func(group, value func(fact.Offer) string) bool {
		then := valuesBy(before.Offers, group, value)
		now := valuesBy(after.Offers, group, value)
		return slices.ContainsFunc(slices.Collect(maps.Keys(then)), func(key string) bool {
			return now[key] != nil && !maps.Equal(then[key], now[key])
		})
	}
	lacks := func(offers, others []fact.Offer) bool {
		has := valuesBy(offers, network, network)
		return slices.ContainsFunc(others, func(o fact.Offer) bool { return has[o.Network] == nil })
	}
	var changes []fact.TermsChange
	note := func(change fact.TermsChange, happened bool) {
		if happened {
			changes = append(changes, change)
		}
	}
	note(fact.PriceChanged, differs(token, amount) || differs(func(o fact.Offer) string { return token(o) + " " + o.Scheme }, amount))
	note(fact.NetworkAdded, lacks(before.Offers, after.Offers))
	note(fact.NetworkRemoved, lacks(after.Offers, before.Offers))
	note(fact.TokenChanged, differs(network, token))
	note(fact.RecipientChanged, differs(network, recipient) || differs(token, recipient))
	note(fact.SchemeChanged, differs(network, scheme) || differs(token, scheme))
	note(fact.VersionChanged, before.Version != after.Version)
	return changes
}

func recipient(o fact.Offer) string { return o.PayTo }
func scheme(o fact.Offer) string    { return o.Scheme }

func valuesBy(offers []fact.Offer, group, value func(fact.Offer) string) map[string]map[string]bool {
	sets := map[string]map[string]bool{}
	for _, offer := range offers {
		if sets[group(offer)] == nil {
			sets[group(offer)] = map[string]bool{}
		}
		sets[group(offer)][value(offer)] = true
	}
	return sets
}
