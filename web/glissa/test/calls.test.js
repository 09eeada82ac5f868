import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import load from "glissa";

const glissa = await load();
const lambert = readFileSync(new URL("../../../examples/lambert.frag", import.meta.url), "utf8");
const including = '#version 450\n#include "size.glsl"\nlayout(local_size_x = SIZE) in;\nvoid main() {}';
const glslc = { name: "fill.comp", dialect: "glslc", reflect: true };

test("compiles, reflects and lists", () => {
  const { words, reflection } = glissa.compile(lambert, { stage: "frag", target: "vulkan1.3", reflect: true });
  assert.deepEqual([...words.slice(0, 2)], [0x07230203, 0x10600]);
  assert.deepEqual(
    reflection.push_constants[0].members.map((it) => it.offset),
    [0, 12],
  );
  assert.match(glissa.listing(words), /EntryPoint Fragment 4 +"main"/);
  assert.match(glissa.assembly(new Uint8Array(words.buffer)), /OpEntryPoint Fragment %main/);
});

test("optimises in a compile or after it", () => {
  const { words } = glissa.compile(lambert, { stage: "frag" });
  assert.ok(glissa.optimize(words).length < words.length);
  assert.deepEqual(glissa.compile(lambert, { stage: "frag", optimize: "speed" }).words, glissa.optimize(words));
  assert.doesNotMatch(glissa.assembly(glissa.optimize(words, { stripDebug: true })), /OpName/);
});

test("a module is validated for a target", () => {
  const source = "#version 450\nlayout(binding = 0) uniform sampler2DRect map;\nvoid main() {}";
  const { words, messages } = glissa.compile(source, { stage: "frag" });
  assert.equal(messages[0].code, "invalid-module");
  assert.deepEqual(glissa.validate(words), { ok: true, findings: [] });
  const { ok, findings } = glissa.validate(words, { target: "vulkan1.3", relax: ["scalar-block-layout"] });
  assert.equal(ok, false);
  assert.equal(findings[1].vuid, "VUID-StandaloneSpirv-OpTypeImage-09638");
  assert.match(findings[1].instruction, /OpTypeImage %float Rect/);
  assert.equal(glissa.compile(source, { stage: "frag", optimize: "speed" }).ok, false);
  assert.throws(() => glissa.validate(words, { relax: ["everything"] }), /not an option/);
});

test("places in messages are indices into the string", () => {
  const source = "// né 🙂\n" + lambert.replace("(normal)", "(nromal)");
  const { ok, messages, log } = glissa.compile(source, { name: "a.frag" });
  const [{ location, edits }] = messages;
  assert.equal(ok, false);
  assert.equal(source.slice(location.start, location.end), "nromal");
  assert.deepEqual(edits, [{ file: "a.frag", start: location.start, end: location.end, replacement: "normal" }]);
  assert.match(log, /^ERROR: a.frag:15:/);
});

test("includes come from a function, which may itself compile", () => {
  const include = (request) => {
    assert.deepEqual(request, { name: "size.glsl", system: false, from: "fill.comp" });
    return `#define SIZE ${glissa.compileGLSL(lambert, "fragment")[1] >> 10}\n`;
  };
  assert.deepEqual(glissa.compile(including, { ...glslc, include }).reflection.stages[0].workgroup_size, [64, 1, 1]);
  assert.match(glissa.compile(including, { ...glslc, include: () => undefined }).log, /no such file/);
  assert.match(glissa.compile(including, glslc).log, /no `include` function/);
});

test("an exception in `include` reaches the caller, and the next call works", () => {
  assert.throws(() => glissa.compile(including, { ...glslc, include: () => assert.fail("disk") }), /disk/);
  assert.throws(() => glissa.compile(including, { ...glslc, include: async () => "" }), /promise/);
  assert.ok(glissa.compile(including, { ...glslc, defines: { SIZE: "2" }, include: () => "" }).ok);
});

test("bug checks run when they are asked for", () => {
  const source = "#version 450\nvoid main() { int idle; gl_Position = vec4(1 / 2); }";
  const found = (checks) => glissa.compile(source, { stage: "vert", checks }).messages.map((it) => it.code);
  assert.deepEqual(found(undefined), []);
  assert.deepEqual(found(["all"]), ["unused-variable", "integer-division"]);
  assert.deepEqual(found(["all", "no-unused"]), ["integer-division"]);
  assert.equal(glissa.compile(source, { stage: "vert", checks: ["error=slips"] }).ok, false);
  assert.throws(() => found(["shadows"]), /did you mean `shadow`/);
  assert.match(glissa.explain("integer-division"), /^# integer-division/);
});

test("wrong calls throw", () => {
  assert.throws(() => glissa.compile(lambert, {}), /give a `stage`/);
  assert.throws(() => glissa.compile(lambert, { stage: "frag", optimise: "size" }), /`optimise: "size"` is not/);
  assert.throws(() => glissa.compile(lambert, { stage: "frag", target: "vulkan1.9" }), /vulkan1.9/);
  assert.throws(() => glissa.compile(undefined, { stage: "frag" }), TypeError);
  assert.throws(() => glissa.listing(new Uint8Array(3)), { name: "Error" });
});

test("stands in for @webgpu/glslang", () => {
  const glslang = createRequire(import.meta.url)("glissa")();
  assert.deepEqual(glslang.compileGLSL(lambert, "fragment", false), glissa.compile(lambert, { stage: "frag" }).words);
  assert.equal(glslang.compileGLSLZeroCopy(lambert, "fragment", false, "1.3").data[1], 0x10300);
  assert.match(glissa.assembly(glslang.compileGLSL(lambert, "fragment", true)), /OpLine/);
  assert.throws(() => glslang.compileGLSL("#version 450\nvoid main() { x; }", "vertex"), /`x` is not declared/);
});

const main = (body) => `layout(location = 0) out float x; void main() { ${body} }`;
const series = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
const nestings = {
  parentheses: (n) => main(`x = ${"(".repeat(n)}x${")".repeat(n)};`),
  operands: (n) => main(`x = ${"x + x * (".repeat(n)}x${")".repeat(n)};`),
  calls: (n) => main(`x = ${"sin(".repeat(n)}x${")".repeat(n)};`),
  choices: (n) => main(`x = ${"x > 0.0 ? sin(x) : ".repeat(n)}x;`),
  assignments: (n) => main(`${"x = ".repeat(n)}1.0;`),
  branches: (n) => main(`${"if (x > 0.0) ".repeat(n)}x++;`),
  loops: (n) => main(`${"while (x > 0.0) ".repeat(n)}x--;`),
  macros: (n) => `#define F(a) a\n${main(`x = ${"F(".repeat(n)}x${")".repeat(n)};`)}`,
  conditions: (n) => `#if ${"(".repeat(n)}1${")".repeat(n)}\n#endif\n${main("")}`,
  structures: (n) => `struct S0 { float a; };\n${series(n, (i) => `struct S${i + 1} { S${i} a; };`)}
    layout(binding = 0) uniform U { S${n} u; };\n${main(`S${n} s = u; x = float(s == u);`)}`,
};
for (const [name, nest] of Object.entries(nestings)) {
  test(`deep ${name} compile or get an error`, () => {
    const options = { stage: "frag", optimize: "speed", reflect: true };
    const outcome = (depth) => {
      const { ok, messages } = glissa.compile(`#version 450\n${nest(depth)}`, options);
      return ok ? "ok" : messages[0].code;
    };
    assert.equal(outcome(60), "ok");
    for (const depth of [84, 125, 250]) assert.match(outcome(depth), /^(ok|limit-exceeded)$/);
    assert.equal(outcome(5000), "limit-exceeded");
  });
}

test("a shader is written as WGSL, or refused at its line", () => {
  const { wgsl, words } = glissa.compile(lambert, { stage: "frag", wgsl: true });
  assert.match(wgsl.code, /@fragment\nfn main/);
  assert.deepEqual(glissa.wgsl(words), wgsl);
  assert.ok(wgsl.groups[0].entries.every((entry) => entry.visibility === 2));
  const wide = "#version 450\nvoid main() {\n  double wide = 1.0;\n}";
  const [{ code, location }] = glissa.compile(wide, { stage: "comp", wgsl: true }).messages;
  assert.deepEqual([code, wide.slice(location.start, location.end)], ["not-in-webgpu", "double wide = 1.0;"]);
});

test("a host gives a shader its declarations, its main and its stage", () => {
  const toy = "void mainImage(out vec4 color, vec2 at) { color = vec4(at, iTime, 1); }";
  assert.match(glissa.listing(glissa.compile(toy, { host: "shadertoy" }).words), /EntryPoint Fragment/);
});

/** Calls with the cursor at the `$`. */
const at = (call, marked, options = { stage: "frag" }) =>
  glissa[call](marked.replace("$", ""), marked.indexOf("$"), options);

test("completion goes by the scope, the includes and the host", () => {
  const labels = (...call) => at("complete", ...call).map((it) => it.label);
  const options = { stage: "frag", dialect: "glslc", include: () => "struct Sun { vec3 way; float heat; };" };
  const text = `#version 450\n#include "sun.glsl"\n/* é𝄞 */ void main() { Sun sun; sun.h$`;
  assert.deepEqual(labels(text, options), ["way", "heat"]);
  assert.ok(labels("void mainImage(out vec4 c, vec2 p) { c = iT$ }", { host: "shadertoy" }).includes("iTime"));
  assert.deepEqual(labels("#version 450\n// fl$"), []);
  const mix = at("complete", "#version 450\nvoid main() { $").find((it) => it.label === "mix");
  assert.deepEqual(mix, { label: "mix", kind: "function", detail: null, builtIn: true });
  assert.match(glissa.documentation("radians"), /degrees to radians/);
});

test("hover and signature help take and give string indices", () => {
  const start = "#version 450\n/* é𝄞 */ const int size = 2 * 3;\nvoid main() { ";
  const markdown = "```glsl\nconst int size = 6\n```";
  assert.deepEqual(at("hover", `${start}si$ze; }`), { start: start.length, end: start.length + 4, markdown });
  assert.equal(at("hover", `${start}$ }`), null);
  const { signatures, activeSignature, activeParameter } = at("signatures", `${start}clamp(1.0, $`);
  assert.deepEqual([signatures[activeSignature].head, activeParameter], ["float clamp", 1]);
  assert.throws(() => glissa.hover("", 1, { stage: "frag" }), RangeError);
});

test("the editor's calls answer in deeply nested code", () => {
  for (const nest of Object.values(nestings)) {
    for (const depth of [250, 5000]) {
      const text = `#version 450\nint first;\n${nest(depth)}`;
      const hover = at("hover", text.replace("first", "fi$rst"));
      // Past some limits, nothing of the shader is analysed.
      assert.match(hover?.markdown ?? `nothing at ${depth}`, /int first|nothing at 5000/);
      assert.ok(at("complete", `${text}\nint last = $`).some((it) => it.label === "abs"));
    }
  }
});

const built = (name) => new URL(`../dist/${name}`, import.meta.url);

test("the module for engines has all but the bug checks and the editor's calls", () => {
  const engine = load(built("engine.wasm"));
  const options = { stage: "frag", wgsl: true, optimize: "speed" };
  assert.deepEqual(engine.compile(lambert, options), glissa.compile(lambert, options));
  assert.throws(() => engine.compile(lambert, { stage: "frag", checks: ["all"] }), /no bug checks/);
  assert.throws(() => engine.complete(lambert, 0, { stage: "frag" }), /load `glissa.wasm`/);
});

for (const [name, most] of Object.entries({ "glissa.wasm": 1000, "engine.wasm": 889 })) {
  test(`${name} is under ${most} kB with gzip`, () => {
    const { length } = gzipSync(readFileSync(built(name)), { level: 9 });
    assert.ok(length < most * 1000, `${length} bytes`);
  });
}
