// Package payment reads payment challenges, and reduces them to terms and exact prices.
package payment

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"assay/internal/domain/fact"
)

// Limits of what a configuration may add.
const maxNetworks, maxAssets, maxDecimals = 1000, 100, 36

// Network is a chain on which x402 payments settle. It is stored as JSON, so a field keeps its name for good.
type Network struct {
	ID      string  `json:"id" yaml:"id"`               // CAIP-2
	Name    string  `json:"name,omitempty" yaml:"name"` // as version 1 spells it
	Testnet bool    `json:"testnet,omitempty" yaml:"testnet"`
	Assets  []Asset `json:"assets,omitempty" yaml:"assets"`

	otherID string
}

// Asset is a token whose decimals are known.
type Asset struct {
	Address  string `json:"address" yaml:"address"`
	Symbol   string `json:"symbol" yaml:"symbol"`
	Decimals *int32 `json:"decimals" yaml:"decimals"`
	Dollar   bool   `json:"dollar,omitempty" yaml:"dollar"` // one of it is worth a US dollar
}

// Networks is the built-in networks, and any that the operator has added.
type Networks struct {
	all    []Network
	byName map[string]int
}

// Builtin has no additions.
var Builtin = indexed(builtinNetworks)

func indexed(all []Network) *Networks {
	n := &Networks{all: all, byName: map[string]int{}}
	for i, network := range all {
		names := []string{network.ID, network.otherID, network.Name}
		if !network.Testnet && network.Name != "" {
			names = append(names, network.Name+"-mainnet")
		}
		for _, name := range names {
			n.byName[strings.ToLower(name)] = i
		}
	}
	delete(n.byName, "")
	return n
}

var (
	// chainID is wider than CAIP-2, as real ids are: cloudflare:402, or Algorand's whole genesis hash.
	chainID     = regexp.MustCompile(`^[-a-z0-9]{3,32}:[-_a-zA-Z0-9+/=]{1,64}$`)
	networkName = regexp.MustCompile(`^[a-zA-Z][-_a-zA-Z0-9]{1,39}$`)
	testnetName = regexp.MustCompile(`(?i)testnet|devnet|sepolia`)
)

func isChainID(text string) bool {
	number, isEVM := strings.CutPrefix(text, "eip155:")
	return chainID.MatchString(text) && (!isEVM || strings.Trim(number, "0123456789") == "")
}

// NewNetworks adds networks to the built-in ones. One whose id is known adds its assets to it.
func NewNetworks(added []Network) (*Networks, error) {
	if len(added) == 0 {
		return Builtin, nil
	}
	if len(added) > maxNetworks {
		return nil, fmt.Errorf("there are %d networks, and the limit is %d", len(added), maxNetworks)
	}
	n := indexed(slices.Clone(builtinNetworks))
	for _, network := range added {
		if err := network.check(); err != nil {
			return nil, fmt.Errorf("%q: %w", network.ID, err)
		}
		known, isKnown := n.Named(network.ID)
		if namesake, taken := n.Named(network.Name); taken && namesake.ID != known.ID {
			return nil, fmt.Errorf("%q: the name %q belongs to %s", network.ID, network.Name, namesake.ID)
		}
		if !isKnown {
			n = indexed(append(n.all, network))
			continue
		}
		known.Name = cmp.Or(known.Name, network.Name)
		known.Assets = slices.Concat(network.Assets, known.Assets)
		n.all[n.byName[strings.ToLower(known.ID)]] = known
		n = indexed(n.all)
	}
	return n, nil
}

func (n Network) check() error {
	switch {
	case !isChainID(n.ID):
		return fmt.Errorf("give a CAIP-2 id, such as %s", builtinNetworks[0].ID)
	case n.Name != "" && !networkName.MatchString(n.Name):
		return fmt.Errorf("the name %q is not 2 to 40 letters, digits and hyphens", n.Name)
	case len(n.Assets) > maxAssets:
		return fmt.Errorf("there are %d assets, and the limit is %d", len(n.Assets), maxAssets)
	}
	for _, asset := range n.Assets {
		if asset.Address == "" || asset.Symbol == "" || asset.Decimals == nil || *asset.Decimals < 0 || *asset.Decimals > maxDecimals {
			return fmt.Errorf("an asset needs an address, a symbol, and decimals from 0 to %d", maxDecimals)
		}
	}
	return nil
}

// All lists the networks. The caller must not change them.
func (n *Networks) All() []Network { return n.all }

// Named finds a network by its name or CAIP-2 id. The ID of one that is unknown is the text itself.
func (n *Networks) Named(text string) (network Network, known bool) {
	text = strings.TrimSpace(text)
	if i, found := n.byName[strings.ToLower(text)]; found {
		return n.all[i], true
	}
	return Network{ID: text}, false
}

// Canonical spells the networks of stored offers as this table does, which may know more than the one that stored them.
func (n *Networks) Canonical(offers []fact.Offer) []fact.Offer {
	offers = slices.Clone(offers)
	for i := range offers {
		network, _ := n.Named(offers[i].Network)
		offers[i].Network = network.ID
	}
	return inOrder(offers)
}

func (n Network) asset(address string) (Asset, bool) {
	i := slices.IndexFunc(n.Assets, func(a Asset) bool { return normalAddress(a.Address) == address })
	if i < 0 {
		return Asset{}, false
	}
	return n.Assets[i], true
}

func (n Network) family() string {
	family, _, _ := strings.Cut(n.ID, ":")
	return family
}
