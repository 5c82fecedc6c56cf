// Package payment reads payment challenges, and reduces them to terms and exact prices.
package payment

import (
	"regexp"
	"strings"
)

// Network is a chain on which x402 payments settle.
type Network struct {
	ID      string // CAIP-2
	Name    string // as version 1 spells it
	Mainnet bool
	usdc    string
	scale   int32 // USDC's decimals there
}

var networks = []Network{
	{"eip155:8453", "base", true, "0x833589fcd6edb6e08f4c7c32d4f71b54bda02913", 6},
	{"eip155:137", "polygon", true, "0x3c499c542cef5e3811e1192ce70d8cc03d5c3359", 6},
	{"eip155:43114", "avalanche", true, "0xb97ef9ef8734c71904d8002f8b6bc66dd9c48a6e", 6},
	{"eip155:42161", "arbitrum", true, "0xaf88d065e77c8cc2239327c5edb3a432268e5831", 6},
	{"eip155:1", "ethereum", true, "0xa0b86991c6218b36c1d19d4a2e9eb0ce3606eb48", 6},
	{"eip155:10", "optimism", true, "0x0b2c639c533813f4aa9d7837caf62653d097ff85", 6},
	{"eip155:1329", "sei", true, "0xe15fc38f6d8c56af07bbcbe3baf5708a2bf42392", 6},
	{"eip155:143", "monad", true, "0x754704bc059f8c67012fed69bc8a327a5aafb603", 6},
	{"eip155:56", "bsc", true, "0x8ac76a51cc950d9822d68b83fe1ad97b32cd580d", 18},
	{"solana:5eykt4UsFv8P8NJdTREpY1vzqKqZKvdp", "solana", true, "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v", 6},
	{"stellar:pubnet", "stellar", true, "CCW67TSZV3SSS2HXMBQ5JFGCKJNXKZM7UQUWUZPUTHXSTZLEO7SJMI75", 7},
	{"algorand:wGHE2Pwdvd7S12BL5FaOP20EGYesN73ktiC1qzkkit8=", "algorand", true, "31566704", 6},
	{"aptos:1", "aptos", true, "0xbae207659db88bea0cbead6da0ed00aac12edcdda169e591cd41c94180b46f3b", 6},
	{ID: "eip155:2741", Name: "abstract", Mainnet: true},
	{ID: "eip155:4689", Name: "iotex", Mainnet: true},
	{ID: "eip155:3338", Name: "peaq", Mainnet: true},
	{ID: "eip155:1514", Name: "story", Mainnet: true},
	{ID: "eip155:41923", Name: "educhain", Mainnet: true},
	{ID: "eip155:42220", Name: "celo", Mainnet: true},
	{ID: "eip155:130", Name: "unichain", Mainnet: true},
	{ID: "eip155:999", Name: "hyperevm", Mainnet: true},
	{ID: "eip155:1187947933", Name: "skale-base", Mainnet: true},
	{ID: "eip155:988", Name: "stable", Mainnet: true},
	{ID: "eip155:4326", Name: "megaeth", Mainnet: true},

	{ID: "eip155:84532", Name: "base-sepolia"},
	{ID: "eip155:43113", Name: "avalanche-fuji"},
	{ID: "eip155:80002", Name: "polygon-amoy"},
	{ID: "solana:EtWTRABZaYq6iMfeYKouRu166VU2xqa1", Name: "solana-devnet"},
	{ID: "eip155:1328", Name: "sei-testnet"},
	{ID: "eip155:11124", Name: "abstract-testnet"},
	{ID: "eip155:324705682", Name: "skale-base-sepolia"},
	{ID: "eip155:421614", Name: "arbitrum-sepolia"},
	{ID: "eip155:11155111", Name: "sepolia"},
	{ID: "eip155:11155420", Name: "optimism-sepolia"},
	{ID: "eip155:2201"},
	{ID: "eip155:31611"},
	{ID: "stellar:testnet", Name: "stellar-testnet"},
	{ID: "aptos:2", Name: "aptos-testnet"},
	{ID: "algorand:SGO1GKSzyE7IEPItTxCByw9x8FmnrCDexi9/cOUJOiI=", Name: "algorand-testnet"},
}

var networksByName = func() map[string]Network {
	byName := map[string]Network{}
	for _, n := range networks {
		byName[strings.ToLower(n.ID)] = n
		if n.Name != "" {
			byName[n.Name] = n
		}
		if n.Mainnet {
			byName[n.Name+"-mainnet"] = n
		}
	}
	return byName
}()

// NetworkNamed finds a network by its name or CAIP-2 id. One that is unknown is no mainnet, and its ID is the text itself.
func NetworkNamed(text string) (network Network, known bool) {
	text = strings.TrimSpace(text)
	if network, known = networksByName[strings.ToLower(text)]; !known {
		network.ID = text
	}
	return network, known
}

var addressFormats = map[string]*regexp.Regexp{
	"eip155":   regexp.MustCompile(`^0x[0-9a-f]{40}$`),
	"solana":   regexp.MustCompile(`^[1-9A-HJ-NP-Za-km-z]{32,44}$`),
	"stellar":  regexp.MustCompile(`^([GC][A-Z2-7]{55}|M[A-Z2-7]{68})$`),
	"algorand": regexp.MustCompile(`^[A-Z2-7]{58}$`),
	"aptos":    regexp.MustCompile(`^0x[0-9a-f]{1,64}$`),
}

func (n Network) isAddress(address string) bool {
	family, _, _ := strings.Cut(n.ID, ":")
	format := addressFormats[family]
	return format != nil && format.MatchString(address)
}

// normalAddress lowers hexadecimal addresses, whose letter case is only a checksum. Others are case-sensitive.
func normalAddress(address string) string {
	if lower := strings.ToLower(address); strings.HasPrefix(lower, "0x") {
		return lower
	}
	return address
}
