// Messages: underlined in the editor, and listed below it, with their fixes.

import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import type { EditorView } from "@codemirror/view";
import type { Message } from "glissa";
import { element } from "./dom";

const MOST_SHOWN = 100;

function button(text: string, onclick: () => void): HTMLElement {
  return Object.assign(element("button", "", text), { onclick });
}

function fixName({ edits, helps }: Message): string {
  if (edits.length > 1 && helps.length > 0) return `Fix: ${helps[helps.length - 1]}`;
  const [{ start, end, replacement }] = edits;
  return replacement === "" ? "Fix: remove it" : `Fix: ${start === end ? "insert" : "write"} ${replacement.trim()}`;
}

export function showProblems(editor: EditorView, list: HTMLElement, messages: Message[], file: string): void {
  const { doc } = editor.state;
  const diagnostics: Diagnostic[] = [];
  const items = messages.slice(0, MOST_SHOWN).map((problem) => {
    const { severity, message, code, helps, labels, location, edits } = problem;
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
    const actions = edits.length > 0 && edits.every((it) => it.file === file) ? [{ name: fixName(problem), apply }] : [];
    const text = [message, ...helps].join("; ");
    diagnostics.push({ from, to, severity, message: text, source: code, actions });
    // The labels of a warning show how it comes about, as from an input through a condition to a barrier.
    for (const { location, text } of severity === "warning" ? labels : []) {
      if (location.file !== file || location.start === from || text === "") continue;
      diagnostics.push({ from: location.start, to: location.end, severity: "hint", message: text, source: code });
    }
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
