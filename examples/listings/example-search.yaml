# A made-up service. Check a file with: assay listing validate examples/listings
service: example-search
name: Example Search
description: Web search with sources, paid per call.
url: https://search.example/
version: "2"
tags: [search]

# The first operation is checked every hour.
operations:
  - name: search
    description: Search the web and return ranked pages
    url: https://api.search.example/v2/search
    method: GET
    healthy: [402]

# Read daily, as is every page cited below.
documents:
  - https://api.search.example/openapi.json

price:
  amount: 0.005
  currency: USD
  per: call
  url: https://search.example/pricing

# A topic that is left out shows as not stated.
statements:
  rails:
    values: [x402, card]
    url: https://search.example/pricing#payment
    quote: Pay with x402 or by card
  identity:
    values: [wallet]
    url: https://search.example/terms
  settlement:
    values: [per-call]
    url: https://search.example/pricing
