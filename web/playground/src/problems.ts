// Messages: underlined in the editor, and listed below it, with their fixes.

import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import type { TransactionSpec } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import type { Location, Message } from "glissa";
import { setControls, settingsFor } from "./controls";
import { element } from "./dom";

const MOST_SHOWN = 100;

interface Fix {
  name: string;
  apply(): void;
}

function button(text: string, onclick: () => void): HTMLElement {
  return Object.assign(element("button", "", text), { onclick });
}

function fixName({ edits, helps }: Message): string {
  if (edits.length > 1 && helps.length > 0) return `Fix: ${helps[helps.length - 1]}`;
  const [{ start, end, replacement }] = edits;
  return replacement === "" ? "Fix: remove it" : `Fix: ${start === end ? "insert" : "write"} ${replacement.trim()}`;
}

/** `recompile` is called when a fix has changed the settings. */
export function showProblems(
  editor: EditorView,
  list: HTMLElement,
  messages: Message[],
  file: string,
  recompile: () => void,
): void {
  const { doc } = editor.state;
  const range = (at: Location | null) => (at?.file === file ? { from: at.start, to: at.end } : { from: 0, to: 0 });
  // The places hold only for the text that was compiled.
  const change = (transaction: TransactionSpec) => {
    if (editor.state.doc === doc) editor.dispatch(transaction);
    editor.focus();
  };
  const link = (at: Location | null) => {
    const { from, to } = range(at);
    const goTo = () => change({ selection: { anchor: from, head: to }, scrollIntoView: true });
    return button(`Line ${doc.lineAt(from).number}`, goTo);
  };
  const fixesOf = (problem: Message): Fix[] => {
    const fixes: Fix[] = [];
    const { edits, helps } = problem;
    if (edits.length > 0 && edits.every((it) => it.file === file)) {
      const changes = edits.map((it) => ({ from: it.start, to: it.end, insert: it.replacement }));
      fixes.push({ name: fixName(problem), apply: () => change({ changes }) });
    }
    for (const { words, chosen } of helps.flatMap((help) => settingsFor(help) ?? [])) {
      const apply = () => {
        setControls(chosen);
        recompile();
      };
      fixes.push({ name: `Fix: ${words}`, apply });
    }
    return fixes;
  };

  const diagnostics: Diagnostic[] = [];
  const items = messages.slice(0, MOST_SHOWN).map((problem) => {
    const { severity, message, code: source, notes, location } = problem;
    const helps = problem.helps.filter((help) => !settingsFor(help));
    const labels = problem.labels.filter((it) => it.location.file === file && it.text !== "");
    const actions = fixesOf(problem);
    const text = [message, ...notes, ...helps].join("; ");
    diagnostics.push({ ...range(location), severity, message: text, source, actions });
    // The labels show how it comes about, as from an input through a condition to a barrier.
    for (const label of labels.filter((it) => it.location.start !== location?.start)) {
      diagnostics.push({ ...range(label.location), severity: "hint", message: label.text, source });
    }
    return element(
      "li",
      "",
      link(location),
      element("b", severity, `${severity}: `),
      message,
      ...actions.map((it) => button(it.name, it.apply)),
      ...labels.map((it) => element("p", "", link(it.location), it.text)),
      ...notes.map((note) => element("p", "", `note: ${note}`)),
      ...helps.map((help) => element("p", "", `help: ${help}`)),
    );
  });
  list.replaceChildren(...items);
  editor.dispatch(setDiagnostics(editor.state, diagnostics));
}
