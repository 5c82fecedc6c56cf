import { InMemoryCache } from "@apollo/client";

// Apollo's default keeps one object for each id. In Assay an id has other figures at each moment, so a reply
// for a past moment would overwrite the present. This cache keeps every object under the field and arguments that gave it.
export function assayCache() {
  return new InMemoryCache({
    dataIdFromObject: () => false,
    typePolicies: {
      Entity: {
        // Two queries may add to one entity only if both select `id` and `asOf`, and those agree.
        merge: (existing, incoming, { mergeObjects }) =>
          existing?.id && existing.asOf && existing.id === incoming?.id && existing.asOf === incoming.asOf
            ? mergeObjects(existing, incoming)
            : incoming,
      },
    },
  });
}
