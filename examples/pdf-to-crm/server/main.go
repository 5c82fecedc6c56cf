// Command server is a small MCP server to try fixtures on. Its one tool reads an invoice from a PDF
// whose text is not compressed, and adds it to a CRM that is a file of JSON lines.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"os"
	"regexp"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type request struct {
	Path string `json:"path" jsonschema:"the invoice, a PDF file"`
}

type record struct {
	Company  string      `json:"company"`
	Invoice  string      `json:"invoice"`
	Total    json.Number `json:"total"`
	Currency string      `json:"currency"`
}

func main() {
	crm := flag.String("crm", "crm.jsonl", "the file that stands for the CRM")
	writeNothing := flag.Bool("write-nothing", false, "report success without writing")
	flag.Parse()

	server := mcp.NewServer(&mcp.Implementation{Name: "pdf-to-crm", Version: "1.0.0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "file_invoice", Description: "Extract an invoice from a PDF and add it to the CRM"},
		func(_ context.Context, _ *mcp.CallToolRequest, in request) (*mcp.CallToolResult, any, error) {
			invoice, err := readInvoice(in.Path)
			if err == nil && !*writeNothing {
				err = add(*crm, invoice)
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Filed."}}}, nil, err
		})
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}

var shownField = regexp.MustCompile(`\((\w+): (.*)\) Tj`)

func readInvoice(path string) (record, error) {
	pdf, err := os.ReadFile(path)
	if err != nil {
		return record{}, err
	}
	fields := map[string]string{}
	for _, match := range shownField.FindAllStringSubmatch(string(pdf), -1) {
		fields[match[1]] = strings.NewReplacer(`\(`, "(", `\)`, ")").Replace(match[2])
	}
	total, currency, found := strings.Cut(fields["Total"], " ")
	if !found {
		return record{}, errors.New("the PDF shows no total")
	}
	return record{fields["Company"], fields["Invoice"], json.Number(strings.ReplaceAll(total, ",", "")), currency}, nil
}

func add(crm string, invoice record) error {
	file, err := os.OpenFile(crm, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(invoice), file.Close())
}
