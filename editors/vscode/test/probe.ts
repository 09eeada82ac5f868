// An extension that uses Glissa's through VS Code's own commands, and writes a report for run.ts.

import assert from "node:assert/strict";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";

const root = vscode.workspace.workspaceFolders?.[0].uri ?? vscode.Uri.file("/");

function write(name: string, text: string | Buffer): vscode.Uri {
  const uri = vscode.Uri.joinPath(root, name);
  writeFileSync(uri.fsPath, text);
  return uri;
}

async function show(uri: vscode.Uri): Promise<vscode.TextDocument> {
  return (await vscode.window.showTextDocument(uri, { preview: false })).document;
}

async function insert(document: vscode.TextDocument, offset: number, text: string): Promise<void> {
  const edit = new vscode.WorkspaceEdit();
  edit.insert(document.uri, document.positionAt(offset), text);
  assert(await vscode.workspace.applyEdit(edit));
}

/** Waits until the errors and warnings of a file are those that the patterns describe. */
async function expectMessages(document: vscode.TextDocument, ...patterns: RegExp[]): Promise<void> {
  const messages = (): string[] => vscode.languages.getDiagnostics(document.uri).map((it) => it.message);
  const fit = (): boolean => messages().length === patterns.length && patterns.every((it, at) => it.test(messages()[at]));
  for (let tries = 0; tries < 600 && !fit(); tries++) await sleep(100);
  assert(fit(), `found ${JSON.stringify(messages())}`);
}

/** Opens a shader whose one error is the name `oops`. Once that shows, the server has the file. */
async function openWithOops(name: string, text: string): Promise<vscode.TextDocument> {
  const document = await show(write(name, text));
  await expectMessages(document, /`oops` is not declared/);
  return document;
}

function rename(document: vscode.TextDocument, word: string, name: string): Thenable<vscode.WorkspaceEdit> {
  const position = document.positionAt(document.getText().lastIndexOf(word));
  return vscode.commands.executeCommand("vscode.executeDocumentRenameProvider", document.uri, position, name);
}

async function textOf(uri: vscode.Uri): Promise<string> {
  return (await vscode.workspace.openTextDocument(uri)).getText();
}

const MAIN = "out float c;\nvoid main() { c = gain; oops; }";

const tests: Record<string, () => Promise<void>> = {
  async "a header that is open as C++ is renamed as it is in the editor"() {
    const header = await show(write("math.h", "const float gain = 1.0;"));
    assert.notEqual(header.languageId, "glsl");
    const shader = await openWithOops("unsaved.frag", `#version 330\n#include "math.h"\n${MAIN}`);
    await insert(header, 0, "/* é */ ");
    await insert(header, 0, "\n");
    assert(await vscode.workspace.applyEdit(await rename(shader, "gain", "volume")));
    assert.equal(header.getText(), "\n/* é */ const float volume = 1.0;");
  },

  async "a rename reaches closed files with other suffixes, and counts past Latin-1"() {
    const header = write("lib.glh", Buffer.from("/* \xe9 */ const float gain = 1.0;", "latin1"));
    const closed = write("closed.fs", `#version 330\n#include "lib.glh"\n${MAIN}`);
    const shader = await openWithOops("open.fs", `#version 330\n#include "lib.glh"\n${MAIN}`);
    assert(await vscode.workspace.applyEdit(await rename(shader, "gain", "volume")));
    assert.match(await textOf(header), / const float volume = 1\.0;$/);
    assert.match(await textOf(closed), /c = volume;/);
  },

  async "a rename offers other branches, macro bodies and broken shaders"() {
    write("shared.hpp", "const float gain = 1.0;\n#define LOUD (gain * 2.0)\n#if 0\nfloat f = gain;\n#endif");
    write("broken.frag", `#version 330\n#include "absent.h"\n#include "shared.hpp"\n${MAIN}`);
    const edit = await rename(await openWithOops("sound.frag", `#version 330\n#include "shared.hpp"\n${MAIN}`), "gain", "g");
    const counts = edit.entries().map(([uri, edits]) => `${uri.path.slice(root.path.length)} ${String(edits.length)}`);
    assert.deepEqual(counts.sort(), ["/broken.frag 1", "/shared.hpp 3", "/sound.frag 1"]);
  },

  async "a varying is renamed in both stages"() {
    const vertex = write("pair.vs", "#version 330\nout float gain;\nvoid main() { gain = 1.0; }");
    const fragment = await openWithOops("pair.fs", `#version 330\nin float gain;\n${MAIN}`);
    assert(await vscode.workspace.applyEdit(await rename(fragment, "gain", "volume")));
    assert.doesNotMatch(await textOf(vertex), /gain/);
  },

  async "another revision of a file leaves its buffer alone"() {
    const shader = await openWithOops("history.frag", `#version 330\nconst float gain = 1.0;\n${MAIN}`);
    vscode.workspace.registerTextDocumentContentProvider("revision", { provideTextDocumentContent: () => "\n\nint old;" });
    await show(shader.uri.with({ scheme: "revision" }));
    assert.equal((await rename(shader, "gain", "volume")).get(shader.uri).length, 2);
  },

  async "two typos beside an include stay after saving"() {
    write("one.glsl", "float one() { return 1.0; }");
    const shader = await openWithOops("typos.comp", '#version 450\n#include "one.glsl"\nvoid main() { oops; }');
    await insert(shader, shader.getText().length - 1, "onne();");
    await shader.save();
    await sleep(500);
    await expectMessages(shader, /oops/, /onne/);
  },

  async "an untitled library is checked, and needs no main"() {
    const content = "// The domain.\nfloat f() { return oops; }";
    const document = await vscode.workspace.openTextDocument({ language: "glsl", content });
    await expectMessages(document, /oops/);
    await insert(document, 0, "const float oops = 1.0;\n");
    await expectMessages(document);
  },

  async "each suffix gives its stage"() {
    const uses = { vsh: "gl_Position", fsh: "gl_FragCoord", gs: "gl_InvocationID", tcs: "gl_InvocationID", tes: "gl_TessCoord" };
    for (const [suffix, name] of Object.entries(uses)) {
      await openWithOops(`stage.${suffix}`, `#version 430\nvoid main() { ${name}; oops; }`);
    }
    await openWithOops("ray.rgen", "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() { gl_LaunchIDEXT; oops; }");
  },

  async "a missing macro is told once, and its fix writes glissa.toml"() {
    const text = "#version 450\nlayout(binding = 0) buffer B { ITEM data[]; };\nvoid main() { data[0] = ITEM(1); }";
    const shader = await show(write("macro.comp", text));
    await expectMessages(shader, /`ITEM` is not defined/);
    const { range } = vscode.languages.getDiagnostics(shader.uri)[0];
    const fixes = await vscode.commands.executeCommand<vscode.CodeAction[]>("vscode.executeCodeActionProvider", shader.uri, range);
    const command = fixes.find((fix) => fix.title.includes("glissa.toml"))?.command;
    assert(command);
    await vscode.commands.executeCommand(command.command, ...(command.arguments as unknown[]));
    await expectMessages(shader);
    assert.match(readFileSync(vscode.Uri.joinPath(root, "glissa.toml").fsPath, "utf8"), /ITEM=float/);
  },

  async "a header that changes on disk counts"() {
    write("disk.txt", "");
    const shader = await openWithOops("disk.frag", '#version 330\n#include "disk.txt"\nout float c;\nvoid main() { c = oops; }');
    write("disk.txt", "const float oops = 1.0;");
    await expectMessages(shader);
  },

  async "stages that do not fit are reported"() {
    write("misfit.vert", "#version 330\nout vec2 st;\nvoid main() { st = vec2(0); gl_Position = vec4(0); }");
    const fragment = await show(write("misfit.frag", "#version 330\nin vec3 st;\nout vec3 c;\nvoid main() { c = st; }"));
    await expectMessages(fragment, /`st` differ in type/);
  },
};

export async function activate(): Promise<void> {
  const failures: string[] = [];
  for (const [name, test] of Object.entries(tests)) {
    await test().catch((error: unknown) => failures.push(`FAILED: ${name}\n${String(error)}`));
  }
  // The report must appear whole.
  const report = process.env.GLISSA_REPORT ?? "report";
  writeFileSync(`${report}.part`, failures.join("\n") || `VS Code: every test passed (${String(Object.keys(tests).length)})`);
  renameSync(`${report}.part`, report);
}
