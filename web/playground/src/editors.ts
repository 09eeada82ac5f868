// The two CodeMirror views: the shader, and the text of its module.

import { HighlightStyle, StreamLanguage, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { shader } from "@codemirror/legacy-modes/mode/clike";
import { lintGutter } from "@codemirror/lint";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, type ViewUpdate } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup } from "codemirror";

const look = [
  EditorView.theme({
    "&": { height: "100%" },
    ".cm-scroller": { font: "var(--mono)" },
    ".cm-gutters": { background: "var(--page)", color: "var(--faint)", border: "none" },
    ".cm-activeLine, .cm-activeLineGutter": { background: "var(--lit)" },
    ".cm-cursor": { borderColor: "var(--text)" },
    ".cm-selectionBackground": { background: "#8885 !important" },
    ".cm-tooltip, .cm-panels": { background: "var(--bar)", color: "var(--text)", borderColor: "var(--rule)" },
    ".cm-button, .cm-textfield": { background: "var(--page)" },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.keyword, tags.meta], color: "var(--keyword)" },
      { tag: [tags.number, tags.string, tags.atom], color: "var(--number)" },
      { tag: [tags.typeName, tags.standard(tags.variableName)], color: "var(--name)" },
      { tag: tags.comment, color: "var(--faint)" },
    ]),
  ),
];

const spirv = StreamLanguage.define({
  token(stream) {
    if (stream.match(/^(;|\/\/).*/)) return "comment";
    if (stream.match(/^"(\\.|[^"\\])*"/)) return "string";
    if (stream.match(/^%\w+/)) return "typeName";
    if (stream.match(/^Op\w+/)) return "keyword";
    if (stream.match(/^-?\d[\w.]*/)) return "number";
    if (!stream.match(/^\w+/)) stream.next();
    return null;
  },
});

const setLit = StateEffect.define<DecorationSet>();
const lit = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, change) =>
    change.effects.find((it) => it.is(setLit))?.value ?? (change.docChanged ? Decoration.none : old),
  provide: (field) => EditorView.decorations.from(field),
});

export function sourceEditor(parent: HTMLElement, onUpdate: (update: ViewUpdate) => void): EditorView {
  const label = EditorView.contentAttributes.of({ "aria-label": "GLSL source" });
  const language = [StreamLanguage.define(shader), indentUnit.of("    ")];
  return new EditorView({
    parent,
    extensions: [basicSetup, look, language, lintGutter(), label, EditorView.updateListener.of(onUpdate)],
  });
}

export function moduleViewer(parent: HTMLElement): EditorView {
  const label = EditorView.contentAttributes.of({ "aria-label": "SPIR-V" });
  return new EditorView({ parent, extensions: [look, spirv, lit, label, EditorState.readOnly.of(true)] });
}

export function setText(view: EditorView, text: string): void {
  view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
}

/** Lights these rows, which count from 1, and brings the first into view without moving the page. */
export function light(view: EditorView, rows: number[]): void {
  const starts = rows.map((row) => view.state.doc.line(row).from);
  const mark = Decoration.line({ class: "lit" });
  view.dispatch({
    effects: setLit.of(
      Decoration.set(
        starts.map((start) => mark.range(start)),
        true,
      ),
    ),
  });
  if (starts.length === 0) return;
  view.requestMeasure({
    read: () => view.lineBlockAt(Math.min(starts[0], view.state.doc.length)).top - view.scrollDOM.clientHeight / 3,
    write: (top) => view.scrollDOM.scrollTo({ top }),
  });
}
