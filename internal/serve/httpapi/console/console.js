import * as lib from "./editor.min.js";
import { examples } from "./examples.js";
import { make, showType } from "./reference.js";

const element = (id) => document.getElementById(id);
const text = (editor) => editor.state.doc.toString();
const replace = (editor, insert) => editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert } });
const linked = new URLSearchParams(location.search);
let schema;
let runs = 0;

// The address wins over what was kept, until the first edit.
function newEditor(name, label, language, otherwise) {
  const kept = `assay.console.${name}`;
  return new lib.EditorView({
    parent: element(name),
    doc: (linked.has("query") ? linked.get(name) : localStorage.getItem(kept)) ?? otherwise,
    extensions: [
      lib.Prec.highest(lib.keymap.of([{ key: "Mod-Enter", run: () => true }])), // the page's own handler runs the query
      lib.basicSetup, language, lib.syntaxHighlighting(lib.classHighlighter), lib.EditorView.lineWrapping,
      lib.EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      lib.EditorView.updateListener.of((update) => update.docChanged && edited()),
    ],
  });
}

const query = newEditor("query", "Query", lib.graphql(), Object.values(examples)[0]);
const variables = newEditor("variables", "Variables, as JSON", lib.json(), "");

function edited() {
  localStorage.setItem("assay.console.query", text(query));
  localStorage.setItem("assay.console.variables", text(variables));
  history.replaceState(null, "", location.pathname + location.hash);
  listOperations();
}

// operations is null while the query does not parse.
function operations() {
  try {
    return lib.parse(text(query)).definitions.filter((definition) => definition.kind === "OperationDefinition");
  } catch {
    return null;
  }
}

function listOperations() {
  const names = operations()?.map((operation) => operation.name?.value).filter(Boolean);
  if (!names) return;
  const chosen = element("operation").value;
  element("operation").replaceChildren(...names.map((name) => Object.assign(make("option", name), { selected: name === chosen })));
  element("choice").hidden = names.length < 2;
}

async function ask(request) {
  const key = element("key").value.trim();
  const reply = await fetch("../graphql", {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
    body: JSON.stringify(request),
  });
  return reply.json();
}

function readVariables() {
  let values;
  try {
    values = JSON.parse(text(variables).trim() || "{}");
  } catch (error) {
    throw new Error(`The variables are not valid JSON: ${error.message}`);
  }
  if (values === null || typeof values !== "object" || Array.isArray(values)) throw new Error('The variables must be an object, such as {"first": 5}.');
  return values;
}

// answer is the server's reply, or the errors that keep the request from being sent.
async function answer() {
  try {
    const values = readVariables();
    const operationName = element("choice").hidden ? undefined : element("operation").value;
    const operation = operations()?.find((candidate) => !operationName || candidate.name?.value === operationName);
    const errors = schema && operation && lib.getVariableValues(schema, operation.variableDefinitions, values).errors;
    return errors ? { errors } : await ask({ query: text(query), variables: values, operationName });
  } catch (error) {
    return { errors: [error] };
  }
}

const visible = (words) => words.replace(/\p{Bidi_Control}/gu, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);

function show(outcome, { errors = [], ...rest } = {}) {
  element("outcome").textContent = outcome;
  element("errors").replaceChildren(...errors.map(({ message, path, extensions }) =>
    make("li", visible([extensions?.code, path?.join("."), message].filter(Boolean).join(": ")))));
  element("reply").textContent = rest.data ? visible(JSON.stringify(rest, null, 2)) : "";
}

async function run() {
  const began = performance.now();
  const thisRun = ++runs;
  show("Running…");
  const reply = await answer();
  if (thisRun === runs) show(reply.errors ? "Failed" : `Done in ${Math.round(performance.now() - began)} ms`, reply);
}

async function loadSchema() {
  const [described, demo] = await Promise.all([ask({ query: lib.getIntrospectionQuery() }), ask({ query: "{simulated}" })]);
  element("simulated").hidden = !demo.data?.simulated;
  if (!described.data) return element("schema").replaceChildren(make("p", `The schema cannot be read: ${described.errors[0].message}`));
  schema = lib.buildClientSchema(described.data);
  lib.updateSchema(query, schema);
  showType(element("schema"), schema, location.hash.slice(1));
}

element("examples").append(...Object.keys(examples).map((name) => make("option", name)));
element("examples").addEventListener("change", ({ target }) => {
  replace(query, examples[target.value]);
  replace(variables, "");
  target.value = "";
  run();
});
element("run").addEventListener("click", run);
element("key").addEventListener("change", () => schema || loadSchema());
addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run());
addEventListener("hashchange", () => schema && showType(element("schema"), schema, location.hash.slice(1)));
listOperations();
loadSchema();
