# From the repository's root: go run ./cmd/assay fixture run examples/pdf-to-crm/fixture.yaml
# The same people wrote the fixture and the tool, so the result is labelled author-run.
fixture: pdf-to-crm
version: "1"
task: pdf-extraction
entity: mcp:example.assay/pdf-to-crm
environment: local files
target:
  # Add --write-nothing to see a tool fail although it reports success.
  command: [go, run, ./server, --crm, "${WORK}/crm.jsonl"]
  tool: file_invoice
timeout: 5m # the first run compiles the server
settle: 0s
destination:
  file: ${WORK}/crm.jsonl
cases:
  - name: plain invoice
    arguments: {path: invoices/1001.pdf}
    expect: {company: Example Bakery, invoice: "1001", total: 120, currency: USD}
  - name: invoice with a subtotal
    arguments: {path: invoices/1002.pdf}
    expect: {company: Example Freight (Europe), invoice: "1002", total: 1190, currency: EUR}
