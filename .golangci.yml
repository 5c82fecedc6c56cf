version: "2"

run:
  relative-path-mode: cfg

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - noctx
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # Which folder may import which. Tests may import anything.
    depguard:
      rules:
        leaves:
          files:
            - ${config-path}/migrations/**
            - ${config-path}/scoring/**
            - "!$test"
          list-mode: strict
          allow: [$gostd]
        ingest:
          files: ["${config-path}/ingest/**", "!$test"]
          list-mode: lax
          allow: [assay/ingest, assay/internal, assay/scoring]
          deny:
            - pkg: assay
              desc: ingest may import internal/ and scoring/
        graph:
          files: ["${config-path}/graph/**", "!$test"]
          list-mode: lax
          allow: [assay/graph, assay/internal, assay/scoring]
          deny:
            - pkg: assay
              desc: graph may import internal/ and scoring/
        internal:
          files: ["${config-path}/internal/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: assay/cmd
              desc: cmd wires the packages together, and none of them knows it
        store:
          files: ["${config-path}/internal/store/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: assay/graph
              desc: the store knows no GraphQL type
            - pkg: github.com/99designs/gqlgen
              desc: the store knows no GraphQL type
            - pkg: github.com/vektah/gqlparser
              desc: the store knows no GraphQL type

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
