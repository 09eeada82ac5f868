// Completion, hover and signature help. The answers come from the code that the language server uses.

import {
  type Completion,
  type CompletionSource,
  acceptCompletion,
  autocompletion,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { type EditorState, type Extension, Prec, StateEffect, StateField } from "@codemirror/state";
import { type Command, EditorView, type Tooltip, hoverTooltip, keymap, showTooltip } from "@codemirror/view";
import type { CompileOptions, Glissa, Completion as Word } from "glissa";
import { element } from "./dom";
import { fromMarkdown } from "./markdown";

const PAUSE_MS = 100;

/** The arguments of a call about a place in the editor. */
type Query = (state: EditorState, cursor: number) => [string, number, CompileOptions];

function completions(glissa: Glissa, query: Query): CompletionSource {
  const option = ({ label, detail, builtIn }: Word, rank: number): Completion => ({
    label,
    detail: detail ?? undefined,
    info: builtIn ? () => fromMarkdown(glissa.documentation(label)) : undefined,
    // Words that match equally well stay in the compiler's order.
    sortText: String(rank).padStart(5, "0"),
  });
  return (context) => {
    if (!context.explicit && !context.matchBefore(/[\w.#]/)) return null;
    const from = context.matchBefore(/\w+/)?.from ?? context.pos;
    const options = glissa.complete(...query(context.state, context.pos)).map(option);
    return { from, options, validFor: /^\w*$/ };
  };
}

/** Takes the completion that is picked, or else the first. */
const acceptFirst: Command = (view) => {
  if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
};

function hoverAt(glissa: Glissa, query: Query, state: EditorState, place: number): Tooltip | null {
  const found = glissa.hover(...query(state, place));
  return found && { pos: found.start, end: found.end, create: () => ({ dom: fromMarkdown(found.markdown) }) };
}

function signatureAt(glissa: Glissa, query: Query, state: EditorState, pos: number): Tooltip | null {
  const help = glissa.signatures(...query(state, pos));
  if (!help) return null;
  const { head, parameters } = help.signatures[help.activeSignature];
  const marked = parameters.map((text, index) => (index === help.activeParameter ? element("b", "", text) : text));
  const list = marked.flatMap((it, index) => (index === 0 ? [it] : [", ", it]));
  const others = help.signatures.length > 1 ? ` // and ${help.signatures.length - 1} more` : "";
  const dom = element("div", "help signature", element("pre", "", `${head}(`, ...list, `)${others}`));
  return { pos, above: true, create: () => ({ dom }) };
}

/** The tooltip that the keyboard has opened. It goes when the cursor moves. */
const setTooltip = StateEffect.define<Tooltip | null>();
const cursorTooltip = StateField.define<Tooltip | null>({
  create: () => null,
  update(old, change) {
    const effect = change.effects.find((it) => it.is(setTooltip));
    if (effect) return effect.value;
    // A signature stays during typing until the next replaces it, so that it does not flicker.
    if (old?.above && change.docChanged) return { ...old, pos: change.changes.mapPos(old.pos) };
    return change.docChanged || change.selection ? null : old;
  },
  provide: (field) => showTooltip.from(field),
});

/** `options` gives those of the compiler for a text. */
export function assistance(glissa: Glissa, options: (source: string) => CompileOptions): Extension {
  const query: Query = (state, cursor) => {
    const source = state.doc.toString();
    return [source, cursor, options(source)];
  };
  const describe: Command = (view) => {
    const tooltip = hoverAt(glissa, query, view.state, view.state.selection.main.head);
    const words = tooltip?.create(view).dom.textContent ?? "There is no name here.";
    view.dispatch({ effects: [setTooltip.of(tooltip), EditorView.announce.of(words)] });
    return true;
  };
  let timer: number | undefined;
  // It lets the key go on to close the completions too.
  const close = (view: EditorView) => {
    clearTimeout(timer);
    if (view.state.field(cursorTooltip)) view.dispatch({ effects: setTooltip.of(null) });
    return false;
  };
  const showSignature = (view: EditorView) => {
    view.dispatch({ effects: setTooltip.of(signatureAt(glissa, query, view.state, view.state.selection.main.head)) });
  };
  const followTyping = EditorView.updateListener.of(({ view, docChanged, selectionSet }) => {
    if (docChanged || selectionSet) clearTimeout(timer);
    if (docChanged) timer = setTimeout(showSignature, PAUSE_MS, view);
  });
  const keys = [
    { key: "F1", run: describe },
    { key: "Tab", run: acceptFirst },
    { key: "Escape", run: close },
  ];
  return [
    // Enter starts a new line, unless the user has picked a completion with the arrow keys.
    autocompletion({ selectOnOpen: false, icons: false, override: [completions(glissa, query)] }),
    hoverTooltip((view, place) => hoverAt(glissa, query, view.state, place), { hideOnChange: true }),
    cursorTooltip,
    followTyping,
    Prec.highest(keymap.of(keys)),
  ];
}
