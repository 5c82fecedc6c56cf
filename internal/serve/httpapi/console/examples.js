export const examples = {
  "Top applications": `{
  entities(filter: {kinds: [APPLICATION]}, orderBy: SCORE, first: 5) {
    totalCount
    nodes { id name score { value rank change(over: WEEK) } }
  }
}`,
  "A score taken apart": `{
  entities(filter: {kinds: [FOUNDATION_MODEL]}, orderBy: SCORE, first: 1) {
    nodes {
      name
      score {
        value
        pillars { pillar weight value contributions { signal input baseline value } }
      }
      benchmarks { benchmark score percentile }
    }
  }
}`,
  "What is failing": `{
  entities(filter: {health: [FAILING]}, first: 10) {
    facet(by: PROVIDER) { value count }
    nodes { id availability { passed failed missed lastCheckedAt } }
  }
}`,
  "Decide on a reported mistake (admin key)": `query Open {
  correctionReports { id entityId message remedy { action kind cells { column value } } }
}

mutation Accept($id: ID!, $reason: String!) {
  acceptCorrection(id: $id, reason: $reason) { state }
}

mutation Decline($id: ID!, $reason: String!) {
  declineCorrection(id: $id, reason: $reason) { state }
}`,
};
