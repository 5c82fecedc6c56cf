# Resolvers are written by hand in graph/resolver; the compiler says which are missing.
# A schema type binds to the type of the same name in graph/model, or by @goModel.
schema:
  - schema/*.graphqls

exec:
  package: generated
  layout: follow-schema
  dir: graph/generated
  # List items are in memory or loaded together, so a goroutine for each would only cost time.
  worker_limit: 1

model:
  package: model
  filename: graph/model/models_gen.go

autobind:
  - assay/graph/model

omit_gqlgen_version_in_file_notice: true
omit_root_models: true
omit_getters: true
omit_slice_element_pointers: true
skip_mod_tidy: true
skip_validation: true

# The guard reads these from the schema before anything runs.
directives:
  scope: {skip_runtime: true}
  cost: {skip_runtime: true}
  listSize: {skip_runtime: true}
  cacheable: {skip_runtime: true}

models:
  ID:
    model:
      - github.com/99designs/gqlgen/graphql.ID
  Int:
    model:
      - github.com/99designs/gqlgen/graphql.Int
      - github.com/99designs/gqlgen/graphql.Uint32
