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
        domain:
          files: ["${config-path}/internal/domain/**", "!$test"]
          list-mode: lax
          allow: [assay/internal/domain, assay/scoring, assay/internal/platform]
          deny: &others
            - pkg: assay
              desc: data flows one way, as docs/method/architecture.md shows
        config:
          files: ["${config-path}/internal/config/**", "!$test"]
          list-mode: lax
          allow: [assay/internal/domain, assay/scoring, assay/internal/config, assay/internal/platform]
          deny: *others
        store:
          files: ["${config-path}/internal/store/**", "!$test"]
          list-mode: lax
          allow: [assay/internal/domain, assay/scoring, assay/internal/store, assay/migrations, assay/internal/platform]
          deny: *others
        limits:
          files: ["${config-path}/internal/limits/**", "!$test"]
          list-mode: lax
          allow: [assay/internal/domain, assay/scoring, assay/internal/store, assay/internal/config, assay/internal/limits, assay/internal/platform]
          deny: *others
        curate:
          files: ["${config-path}/internal/curate/**", "!$test"]
          list-mode: lax
          allow: [assay/internal/domain, assay/scoring, assay/internal/store, assay/internal/config, assay/internal/curate, assay/internal/platform]
          deny: *others
        ingest:
          files: ["${config-path}/ingest/**", "!$test", "!**/*test/**"]
          list-mode: lax
          allow: [assay/internal/domain, assay/scoring, assay/internal/store, assay/internal/config, assay/internal/curate, assay/internal/limits/hostlimit, assay/ingest, assay/internal/platform]
          deny: *others
        figures:
          files: ["${config-path}/internal/figures/**", "!$test"]
          list-mode: lax
          allow: [assay/internal/domain, assay/scoring, assay/internal/store, assay/internal/figures, assay/internal/platform]
          deny: *others
        publish:
          files: ["${config-path}/internal/publish/**", "!$test"]
          list-mode: lax
          allow: [assay/internal/domain, assay/scoring, assay/internal/store, assay/internal/config, assay/internal/figures, assay/internal/publish, assay/internal/platform]
          deny: *others
        graph:
          files: ["${config-path}/graph/**", "!$test"]
          list-mode: lax
          allow: [assay/internal/domain, assay/scoring, assay/internal/store, assay/internal/config, assay/internal/limits, assay/internal/curate, assay/internal/figures, assay/internal/publish, assay/graph, assay/internal/platform]
          deny: *others
        serve:
          files: ["${config-path}/internal/serve/**", "!${config-path}/internal/serve/metrics/**", "!$test"]
          list-mode: lax
          allow: [assay/internal/domain, assay/scoring, assay/internal/config, assay/internal/limits, assay/internal/publish, assay/internal/serve, assay/internal/platform]
          deny: *others
        metrics:
          files: ["${config-path}/internal/serve/metrics/**", "!$test"]
          list-mode: lax
          allow: [assay/internal/domain, assay/scoring, assay/internal/store, assay/internal/config, assay/internal/limits, assay/internal/publish, assay/internal/serve, assay/internal/platform]
          deny: *others
        platform:
          files: ["${config-path}/internal/platform/**", "!$test"]
          list-mode: lax
          allow: [assay/internal/platform]
          deny: *others
        no-graphql:
          files: ["${config-path}/internal/domain/**", "${config-path}/internal/store/**", "${config-path}/internal/figures/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/99designs/gqlgen, desc: only graph and serve know GraphQL}
            - {pkg: github.com/vektah/gqlparser, desc: only graph and serve know GraphQL}
        pure-domain:
          files: ["${config-path}/internal/domain/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/ClickHouse, desc: the domain has no database}
            - {pkg: github.com/redis, desc: the domain has no database}
            - {pkg: github.com/jonboulle/clockwork, desc: a rule takes its time as an argument}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
