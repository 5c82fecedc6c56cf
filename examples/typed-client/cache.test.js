// Needs a server at ASSAY_GRAPHQL whose best application's score has changed in the last three days, as the demo's has.
import assert from "node:assert/strict";
import test from "node:test";

import { ApolloClient, InMemoryCache, gql } from "@apollo/client";
import { BatchHttpLink } from "@apollo/client/link/batch-http";

import { assayCache } from "./cache.js";

const uri = process.env.ASSAY_GRAPHQL ?? "http://127.0.0.1:8080/graphql";
const connect = (cache) => new ApolloClient({ cache, link: new BatchHttpLink({ uri }) });
const best = gql`{ entities(filter: {kinds: [APPLICATION]}, orderBy: SCORE, first: 1) { nodes { id asOf } } }`;
const score = gql`query Score($id: ID!, $asOf: Time) { entity(id: $id, asOf: $asOf) { id asOf score { value } } }`;
const name = gql`query Name($id: ID!, $asOf: Time) { entity(id: $id, asOf: $asOf) { id asOf name } }`;

// Gives an entity's score as the server sent it, and as the cache has it after a query for an earlier moment.
async function sentAndCached(cache) {
  const client = connect(cache);
  const { id, asOf } = (await client.query({ query: best })).data.entities.nodes[0];
  const sent = await client.query({ query: score, variables: { id, asOf } });
  const earlier = new Date(Date.parse(asOf) - 3 * 86400_000).toISOString();
  await Promise.all([client.query({ query: score, variables: { id, asOf: earlier } }), client.query({ query: name, variables: { id, asOf } })]);
  return [sent.data.entity.score.value, client.readQuery({ query: score, variables: { id, asOf } }).entity.score.value];
}

test("the default cache mixes two moments", async () => {
  assert.notEqual(...(await sentAndCached(new InMemoryCache())));
});

test("this cache keeps them apart", async () => {
  assert.equal(...(await sentAndCached(assayCache())));
});

test("a bad field leaves the others their data", async () => {
  const query = gql`{ bad: entities(first: 501) { totalCount } good: entities { totalCount } }`;
  const { data, error } = await connect(assayCache()).query({ query, errorPolicy: "all" });
  assert.equal(data.bad, null);
  assert.ok(data.good.totalCount > 0);
  assert.deepEqual(error.errors[0].path, ["bad"]);
});
