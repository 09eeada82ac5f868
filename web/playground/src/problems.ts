// Messages: underlined in the editor, and listed below it, with their fixes.

import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import type { EditorView } from "@codemirror/view";
import type { Edit, Message } from "glissa";
import { element } from "./dom";

const MOST_SHOWN = 100;

function button(text: string, onclick: () => void): HTMLElement {
  return Object.assign(element("button", "", text), { onclick });
}

function fixName([{ start, end, replacement }]: Edit[]): string {
  return replacement === "" ? "Fix: remove it" : `Fix: ${start === end ? "insert" : "write"} ${replacement.trim()}`;
}

export function showProblems(editor: EditorView, list: HTMLElement, messages: Message[], file: string): void {
  const { doc } = editor.state;
  const diagnostics: Diagnostic[] = [];
  const items = messages.slice(0, MOST_SHOWN).map(({ severity, message, helps, location, edits }) => {
    const [from, to] = location?.file === file ? [location.start, location.end] : [0, 0];
    const goTo = () => {
      editor.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
      editor.focus();
    };
    const apply = () => {
      // The places hold only for the text that was compiled.
      if (editor.state.doc !== doc) return;
      editor.dispatch({ changes: edits.map((it) => ({ from: it.start, to: it.end, insert: it.replacement })) });
      editor.focus();
    };
    const actions = edits.length > 0 && edits.every((it) => it.file === file) ? [{ name: fixName(edits), apply }] : [];
    const text = [message, ...helps].join("; ");
    diagnostics.push({ from, to, severity, message: text, actions });
    const fixes = actions.map((it) => button(it.name, it.apply));
    return element(
      "li",
      "",
      button(`Line ${doc.lineAt(from).number}`, goTo),
      element("b", severity, `${severity}: `),
      text,
      ...fixes,
    );
  });
  list.replaceChildren(...items);
  editor.dispatch(setDiagnostics(editor.state, diagnostics));
}
