// Joins the page's controls to the compiler.

import load, { type Result } from "glissa";
import wasm from "glissa/glissa.wasm";
import { keepForBack, restore, saveAddress, saveDraft } from "./address";
import { assistance } from "./assist";
import { addControls, readControls, setControls } from "./controls";
import { byId } from "./dom";
import { SourceEditor, light, moduleViewer, setText } from "./editors";
import { EXAMPLES } from "./examples";
import { rowsByLine, withoutLineDirectives } from "./lines";
import { explain, paint } from "./picture/canvas";
import { showProblems } from "./problems";
import { describe } from "./reflection";
import { type Settings, compileOptions, fromFields, isShadertoy, toFields } from "./settings";

type Options = ReturnType<typeof compileOptions>;

const PAUSE_MS = 120;

const status = byId("status");
const example = byId<HTMLSelectElement>("example");
const download = byId<HTMLButtonElement>("download");
const glissa = await load(new URL(wasm, import.meta.url)).catch((error) => {
  status.textContent = `The compiler did not load: ${error}`;
  throw error;
});

/** The last compile of this shader that had no errors. */
let compiled: { source: string; options: Options; result: Result & { ok: true } } | undefined;
let isStale = false;
let rows = new Map<number, number[]>();
let timer: number | undefined;

const viewer = moduleViewer(byId("code"), (row) => {
  const [line] = [...rows].find(([, own]) => own.includes(row)) ?? [];
  if (line !== undefined) editor.goToLine(line);
});
const help = assistance(glissa, (source) => compileOptions({ ...readControls(), source }));
const editor = new SourceEditor(byId("source"), help, (update) => {
  if (update.docChanged) {
    example.value = "";
    const isPasted = update.transactions.some((it) => it.isUserEvent("input.paste"));
    if (isPasted && isShadertoy(settings().source)) setControls({ stage: "frag" });
    compileSoon();
  } else if (update.selectionSet && !viewer.hasFocus) {
    light(viewer, rowsOfCursor(), "reveal");
  } else if (update.selectionSet) {
    // The cursor has followed a click on an instruction, which must stay under the pointer.
    queueMicrotask(() => light(viewer, rowsOfCursor(), "stay"));
  }
});

function settings(): Settings {
  return { ...readControls(), source: editor.view.state.doc.toString() };
}

function open({ source, ...chosen }: Settings): void {
  setControls(chosen);
  editor.open(source);
  example.value = "";
  compiled = undefined;
  compile();
}

function exampleNamed(name: string): Settings {
  const { target, optimize } = readControls();
  return fromFields(toFields({ target, optimize, ...EXAMPLES[name] }));
}

function openExample(name: string): void {
  open(exampleNamed(name));
  example.value = name;
}

function attempt(source: string, options: Options): Result {
  try {
    return glissa.compile(source, options);
  } catch (error) {
    return { ok: false, messages: [], log: String(error) };
  }
}

function compileSoon(): void {
  saveDraft(settings());
  clearTimeout(timer);
  timer = setTimeout(compile, PAUSE_MS);
}

function compile(): void {
  clearTimeout(timer);
  saveDraft(settings());
  void saveAddress(settings);
  const { source } = settings();
  const options = compileOptions(settings());
  const result = attempt(source, { ...options, reflect: true, checks: ["all"] });
  showProblems(editor.view, byId("problems"), result.messages, options.name, compile);
  isStale = !result.ok;
  download.disabled = isStale;
  if (result.ok) {
    compiled = { source, options, result };
    status.textContent = `${result.words.byteLength} bytes of SPIR-V`;
  } else {
    const errors = result.messages.filter((it) => it.severity === "error").length;
    status.textContent = errors === 0 ? result.log : errors === 1 ? "1 error" : `${errors} errors`;
  }
  show();
}

function show(): void {
  const view = byId("views").querySelector<HTMLInputElement>(":checked")?.value;
  const pane = view === "reflection" || view === "picture" ? view : "code";
  for (const id of ["code", "reflection", "picture"]) byId(id).hidden = id !== pane;
  byId("result").classList.toggle("stale", isStale);
  byId("notice").hidden = !isStale;
  byId("notice").textContent = compiled
    ? "Out of date: this is from the last version that had no errors."
    : "There is no output until the errors are fixed.";
  rows = new Map();
  if (!compiled) {
    byId("reflection").replaceChildren();
    setText(viewer, "");
    explain("");
    return;
  }
  const { source, options, result } = compiled;
  // Shadertoy counts rows from the bottom, and WebGPU from the top.
  byId("canvas").classList.toggle("flipped", options.host === "shadertoy");
  if (view === "reflection") {
    byId("reflection").replaceChildren(...(result.reflection ? describe(result.reflection) : []));
  } else if (view === "picture" && options.stage !== "frag") {
    explain("Only a fragment shader has a picture.");
  } else if (view === "picture" || view === "wgsl") {
    const { wgsl, log } = attempt(source, { ...options, wgsl: true, noWarnings: true });
    if (view === "wgsl") setText(viewer, wgsl?.code ?? log);
    else if (wgsl && result.reflection) void paint(wgsl, result.reflection);
    else explain(log);
  } else {
    const text = view === "listing" ? glissa.listing(result.words) : glissa.assembly(result.words);
    // The lines of a stale module are not those in the editor.
    const withLines = isStale
      ? undefined
      : attempt(withoutLineDirectives(source), { ...options, debug: "lines" }).words;
    if (withLines) rows = rowsByLine(text, result.words, withLines);
    setText(viewer, text);
    light(viewer, rowsOfCursor(), "reveal");
  }
}

function rowsOfCursor(): number[] {
  const { doc, selection } = editor.view.state;
  return rows.get(doc.lineAt(selection.main.head).number) ?? [];
}

/** Gives whether the address held a shader. */
async function openAddress(isStart: boolean): Promise<boolean> {
  clearTimeout(timer);
  try {
    const linked = await restore(isStart);
    if (linked) open(linked);
    return linked !== undefined;
  } catch {
    status.textContent = "This link is damaged, or cut short";
    return true;
  }
}

download.onclick = () => {
  compile();
  if (!compiled || isStale) return;
  const href = URL.createObjectURL(new Blob([compiled.result.words]));
  Object.assign(document.createElement("a"), { href, download: `${compiled.options.name}.spv` }).click();
  URL.revokeObjectURL(href);
};

byId("share").onclick = async () => {
  compile();
  await saveAddress(settings);
  try {
    await navigator.clipboard.writeText(location.href);
    status.textContent = "The link is copied";
  } catch {
    status.textContent = "Copy the link from the address bar";
  }
};

addControls(compileSoon);
example.append(...Object.keys(EXAMPLES).map((name) => new Option(name)));
example.onchange = async () => {
  const name = example.value;
  clearTimeout(timer);
  await keepForBack(settings, exampleNamed(name));
  openExample(name);
};
byId("views").onchange = show;
window.onhashchange = () => openAddress(false);

// A first visit, and a link to a Shadertoy shader, start with the picture.
const isLinked = await openAddress(true);
if (!isLinked || isShadertoy(settings().source)) byId("views").querySelector<HTMLInputElement>("input")?.click();
if (!isLinked) openExample(Object.keys(EXAMPLES)[0]);
