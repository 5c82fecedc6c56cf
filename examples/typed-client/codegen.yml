# Outside this repository, use the schema that a server gives at /schema.graphql.
schema: ../../schema/*.graphqls
documents: queries.graphql
generates:
  generated.ts:
    plugins: [typescript-operations, typed-document-node]
    config:
      scalars: {Time: string}
      useTypeImports: true
