import { ApolloClient, HttpLink } from "@apollo/client";

import { assayCache } from "./cache.js";
import { WorstProvidersDocument } from "./generated.js";

const uri = process.env.ASSAY_GRAPHQL ?? "http://127.0.0.1:8080/graphql";
const client = new ApolloClient({ cache: assayCache(), link: new HttpLink({ uri, useGETForQueries: true }) });

const { data } = await client.query({ query: WorstProvidersDocument, variables: { first: 10 } });
console.table(data?.checkGroups.nodes.map(({ key, total }) => ({ provider: key[0], checks: total.checks, passRate: total.passRate, p95: total.p95 })));
