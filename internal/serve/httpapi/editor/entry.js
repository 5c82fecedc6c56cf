// What console.js takes from its libraries.
export { basicSetup, EditorView } from "codemirror";
export { Prec } from "@codemirror/state";
export { keymap } from "@codemirror/view";
export { syntaxHighlighting } from "@codemirror/language";
export { classHighlighter } from "@lezer/highlight";
export { json } from "@codemirror/lang-json";
export { graphql, updateSchema } from "cm6-graphql";
export { buildClientSchema, getIntrospectionQuery, getVariableValues, parse } from "graphql";
