// The two CodeMirror views: the shader, and the text of its module.

import { HighlightStyle, StreamLanguage, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { shader } from "@codemirror/legacy-modes/mode/clike";
import { lintGutter } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, type ViewUpdate, drawSelection, keymap } from "@codemirror/view";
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

/** It serves the assembly, the listing and WGSL. */
const spirv = StreamLanguage.define({
  token(stream) {
    if (stream.match(stream.sol() ? /^\s*(;|\/\/).*/ : /^( ; |\/\/).*/)) return "comment";
    if (stream.match(/^"(\\.|[^"\\])*"/)) return "string";
    if (stream.match(/^%\w+/)) return "typeName";
    if (stream.match(/^(Op\w+|@\w+|(fn|let|var|const|struct|if|else|for|while|loop|switch|case|return)\b)/))
      return "keyword";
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

export class SourceEditor {
  readonly view: EditorView;
  readonly #extensions: Extension;

  constructor(parent: HTMLElement, assistance: Extension, onUpdate: (update: ViewUpdate) => void) {
    this.#extensions = [
      assistance,
      basicSetup,
      look,
      StreamLanguage.define(shader),
      indentUnit.of("    "),
      lintGutter(),
      EditorView.contentAttributes.of({ "aria-label": "GLSL source" }),
      EditorView.updateListener.of(onUpdate),
    ];
    this.view = new EditorView({ parent, extensions: this.#extensions });
  }

  /** Shows another shader. Undo does not lead back past its start. */
  open(doc: string): void {
    this.view.setState(EditorState.create({ doc, extensions: this.#extensions }));
  }

  goToLine(line: number): void {
    const { doc } = this.view.state;
    if (line <= doc.lines) this.view.dispatch({ selection: { anchor: doc.line(line).from }, scrollIntoView: true });
  }
}

/** `onPick` gets the row, from 1, that the user has moved the cursor to. */
export function moduleViewer(parent: HTMLElement, onPick: (row: number) => void): EditorView {
  const label = EditorView.contentAttributes.of({ "aria-label": "Output" });
  const picking = EditorView.updateListener.of(({ selectionSet, state }) => {
    if (selectionSet) onPick(state.doc.lineAt(state.selection.main.head).number);
  });
  const searching = [search({ top: true }), keymap.of(searchKeymap), drawSelection()];
  return new EditorView({
    parent,
    extensions: [look, spirv, lit, label, picking, searching, EditorState.readOnly.of(true)],
  });
}

export function setText(view: EditorView, text: string): void {
  view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
}

/** Lights these rows, which count from 1. To reveal them, it scrolls the view, and not the page. */
export function light(view: EditorView, rows: number[], scrolling: "reveal" | "stay"): void {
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
  if (starts.length === 0 || scrolling === "stay") return;
  view.requestMeasure({
    read: () => view.lineBlockAt(Math.min(starts[0], view.state.doc.length)).top - view.scrollDOM.clientHeight / 3,
    write: (top) => view.scrollDOM.scrollTo({ top }),
  });
}
