package simservices

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	scheme, network = "exact", "eip155:8453"
	asset           = "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913"
	recipient       = "0x5151515151515151515151515151515151515151"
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

// MCPServer is a working server with tools of the given names, which do nothing.
func MCPServer(tools ...string) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "simulated", Version: "1.0.0"}, nil)
	for _, name := range tools {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, struct{}, error) {
			return nil, struct{}{}, nil
		})
	}
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
}
