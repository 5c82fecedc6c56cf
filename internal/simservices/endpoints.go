package simservices

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
)

const (
	scheme, network = "exact", "eip155:8453"
	asset           = "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913"
	recipient       = "0x000000000000000000000000000000000000dEaD"
)

func offerOf(amount string) object {
	return object{"scheme": scheme, "network": network, "amount": amount, "maxTimeoutSeconds": 60, "asset": asset, "payTo": recipient}
}

// Challenge answers with a valid version 2 challenge for an amount of USDC's smallest unit, on Base.
func Challenge(w http.ResponseWriter, amount string) {
	text, _ := json.Marshal(object{"x402Version": 2, "accepts": []object{offerOf(amount)}}) // only strings and numbers
	w.Header().Set("Payment-Required", base64.StdEncoding.EncodeToString(text))
	writeJSON(w, http.StatusPaymentRequired, object{})
}
