// The pane that describes one type of the schema.

export function make(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

function typeLink(type) {
  const [, before, name, after] = String(type).match(/^(\W*)(\w+)(\W*)$/);
  return [before, Object.assign(make("a", name), { href: `#${name}` }), after];
}

function describe(member) {
  const args = (member.args ?? []).flatMap((arg, i) => [i ? ", " : "", `${arg.name}: `, ...typeLink(arg.type)]);
  const signature = make("dt", make("b", member.name), ...(args.length ? ["(", ...args, ")"] : []));
  if (member.type) signature.append(": ", ...typeLink(member.type));
  return [signature, make("dd", member.description ?? "")];
}

export function showType(pane, schema, name) {
  const type = schema.getType(name) ?? schema.getQueryType();
  const members = type.getValues?.() ?? Object.values(type.getFields?.() ?? {});
  pane.replaceChildren(
    make("p", ...typeLink("Query"), " · ", ...typeLink("Mutation")),
    make("h2", type.name), make("p", type.description ?? ""), make("dl", ...members.flatMap(describe)));
  pane.scrollTop = 0;
}
