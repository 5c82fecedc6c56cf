const examples = {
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
};

const element = (id) => document.getElementById(id);

function make(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

async function ask(query, variables) {
  const reply = await fetch("../graphql", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ query, variables }),
  });
  return reply.json();
}

async function run() {
  const began = performance.now();
  element("outcome").textContent = "Running…";
  try {
    const reply = await ask(element("query").value, JSON.parse(element("variables").value.trim() || "{}"));
    element("reply").textContent = JSON.stringify(reply, null, 2)
      .replace(/\p{Bidi_Control}/gu, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
    element("outcome").textContent = `${reply.errors ? "Failed" : "Done"} in ${Math.round(performance.now() - began)} ms`;
  } catch (error) {
    element("outcome").textContent = error.message;
  }
}

function typeLink(type) {
  if (type.kind === "NON_NULL") return [...typeLink(type.ofType), "!"];
  if (type.kind === "LIST") return ["[", ...typeLink(type.ofType), "]"];
  return [Object.assign(make("a", type.name), { href: `#${type.name}` })];
}

function describe(member) {
  const args = (member.args ?? []).flatMap((arg, i) => [i ? ", " : "", `${arg.name}: `, ...typeLink(arg.type)]);
  const signature = make("dt", make("b", member.name), ...(args.length ? ["(", ...args, ")"] : []));
  if (member.type) signature.append(": ", ...typeLink(member.type));
  return [signature, make("dd", member.description ?? "")];
}

async function showType() {
  const { data } = await ask(
    `query ($name: String!) {
      simulated
      __type(name: $name) {
        name description
        fields { name description type { ...Ref } args { name type { ...Ref } } }
        inputFields { name description type { ...Ref } }
        enumValues { name description }
      }
    }
    fragment Ref on __Type { kind name ofType { kind name ofType { kind name ofType { kind name } } } }`,
    { name: location.hash.slice(1) || "Query" },
  );
  element("simulated").hidden = !data?.simulated;
  const type = data?.__type;
  if (!type) return;
  const members = [type.fields, type.inputFields, type.enumValues].flatMap((list) => list ?? []);
  element("schema").replaceChildren(
    ...typeLink({ name: "Query" }), make("h2", type.name), make("p", type.description ?? ""), make("dl", ...members.flatMap(describe)));
  element("schema").scrollTop = 0;
}

element("examples").append(...Object.keys(examples).map((name) => make("option", name)));
element("examples").addEventListener("change", (event) => {
  element("query").value = examples[event.target.value];
  run();
});
element("run").addEventListener("click", run);
addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run());
addEventListener("hashchange", showType);
element("query").value = new URLSearchParams(location.search).get("query") ?? Object.values(examples)[0];
element("variables").value = new URLSearchParams(location.search).get("variables") ?? "";
showType();
