// Joins the page's controls to the compiler.

import load, { type Result } from "glissa";
import wasm from "glissa/glissa.wasm";
import { byId } from "./dom";
import { light, moduleViewer, setText, sourceEditor } from "./editors";
import { EXAMPLES } from "./examples";
import { rowsByLine } from "./lines";
import { showProblems } from "./problems";
import { describe } from "./reflection";
import { CHOICES, type Choice, type Settings, fromFragment, toFragment } from "./settings";

const PAUSE_MS = 120;

const status = byId("status");
const example = byId<HTMLSelectElement>("example");
const download = byId<HTMLButtonElement>("download");
const choices = Object.keys(CHOICES) as Choice[];
const glissa = await load(new URL(wasm, import.meta.url)).catch((error) => {
  status.textContent = `The compiler did not load: ${error}`;
  throw error;
});

/** The last compile that had no errors. */
let compiled: { name: string; result: Result & { ok: true }; withLines?: Uint32Array } | undefined;
let rows = new Map<number, number[]>();
let timer: number | undefined;

const viewer = moduleViewer(byId("code"));
const editor = sourceEditor(byId("source"), (update) => {
  if (update.docChanged) {
    example.value = "";
    clearTimeout(timer);
    timer = setTimeout(compile, PAUSE_MS);
  } else if (update.selectionSet) {
    lightCursorLine();
  }
});

function settings(): Settings {
  const chosen = Object.fromEntries(choices.map((key) => [key, byId<HTMLSelectElement>(key).value]));
  return { ...chosen, source: editor.state.doc.toString() } as Settings;
}

function open({ source, ...chosen }: Partial<Settings>): void {
  for (const [key, value] of Object.entries(chosen)) byId<HTMLSelectElement>(key).value = value;
  setText(editor, source ?? "");
  compile();
}

function openExample(name: string): void {
  open(EXAMPLES[name]);
  example.value = name;
}

function attempt(...call: Parameters<typeof glissa.compile>): Result {
  try {
    return glissa.compile(...call);
  } catch (error) {
    return { ok: false, messages: [], log: String(error) };
  }
}

function compile(): void {
  clearTimeout(timer);
  const { source, ...chosen } = settings();
  const options = { ...chosen, name: `shader.${chosen.stage}` };
  const result = attempt(source, { ...options, reflect: true, checks: ["all"] });
  history.replaceState(null, "", toFragment(settings()));
  showProblems(editor, byId("problems"), result.messages, options.name);
  byId("result").classList.toggle("stale", !result.ok);
  download.disabled = !result.ok;
  if (result.ok) {
    compiled = { name: options.name, result, withLines: attempt(source, { ...options, debug: "lines" }).words };
    status.textContent = `${result.words.byteLength} bytes of SPIR-V`;
  } else {
    const errors = result.messages.filter((it) => it.severity === "error").length;
    status.textContent = errors === 0 ? result.log : errors === 1 ? "1 error" : `${errors} errors`;
  }
  show();
}

function show(): void {
  const view = byId("views").querySelector<HTMLInputElement>(":checked")?.value;
  byId("code").hidden = view === "reflection";
  byId("reflection").hidden = view !== "reflection";
  if (!compiled) return;
  const { result, withLines } = compiled;
  if (view === "reflection") {
    byId("reflection").replaceChildren(...(result.reflection ? describe(result.reflection) : []));
    return;
  }
  const text = view === "listing" ? glissa.listing(result.words) : glissa.assembly(result.words);
  // The lines of a stale module are not those in the editor.
  rows = withLines && !download.disabled ? rowsByLine(text, result.words, withLines) : new Map();
  setText(viewer, text);
  lightCursorLine();
}

function lightCursorLine(): void {
  const { doc, selection } = editor.state;
  light(viewer, rows.get(doc.lineAt(selection.main.head).number) ?? []);
}

download.onclick = () => {
  compile();
  if (!compiled || download.disabled) return;
  const href = URL.createObjectURL(new Blob([compiled.result.words]));
  Object.assign(document.createElement("a"), { href, download: `${compiled.name}.spv` }).click();
  URL.revokeObjectURL(href);
};

byId("share").onclick = async () => {
  compile();
  try {
    await navigator.clipboard.writeText(location.href);
    status.textContent = "The link is copied";
  } catch {
    status.textContent = "Copy the link from the address bar";
  }
};

for (const key of choices) {
  byId(key).append(...CHOICES[key].map((value) => new Option(value)));
  byId(key).onchange = compile;
}
example.append(...Object.keys(EXAMPLES).map((name) => new Option(name)));
example.onchange = () => openExample(example.value);
byId("views").onchange = show;
window.onhashchange = () => open(fromFragment(location.hash) ?? settings());

const linked = fromFragment(location.hash);
if (linked) open(linked);
else openExample("Lighting");
