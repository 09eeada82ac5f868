// Drives the built page in Chromium: the one that CHROMIUM names, or else the one on the PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { context } from "esbuild";
import load from "glissa";
import { chromium } from "playwright-core";

const server = await context({});
const { port } = await server.serve({
  host: "127.0.0.1",
  port: 0,
  servedir: fileURLToPath(new URL("../dist", import.meta.url)),
});
const origin = `http://127.0.0.1:${port}/`;
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const software = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];
const withGpu = await chromium.launch({ executablePath, args: [...software, "--disable-quic"] });
after(() => Promise.all([browser.close(), withGpu.close(), server.dispose()]));

/** Each visit also checks that nothing was thrown, and nothing asked of another host. */
function visit(name, { link, draws, ...options }, steps) {
  test(name, async () => {
    const page = await (draws ? withGpu : browser).newPage(options);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(origin) || faults.push(request.url()));
    await page.goto(link ? `${origin}#${new URLSearchParams(link)}` : origin);
    await status(page, /bytes|error/);
    if (!link && !draws) {
      await pick(page, "Lighting");
      await page.getByRole("radio", { name: "Assembly" }).check();
    }
    await steps(page);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

const status = (page, hasText) => page.getByRole("status").filter({ hasText }).waitFor();
const sourceLine = (page, hasText) => page.locator("#source .cm-line", { hasText });
const text = async (page) => (await page.locator("#source .cm-line").allTextContents()).join("\n");
async function pick(page, name) {
  const before = await text(page);
  await page.getByLabel("Example").selectOption(name);
  while ((await text(page)) === before) await page.waitForTimeout(10);
}
const lit = (page, hasText) => page.locator("#code .lit", { hasText }).first().waitFor();

visit("mistakes are underlined as they are typed, and a click fixes them", {}, async (page) => {
  await sourceLine(page, "float strength").click();
  await page.keyboard.press("End");
  await page.keyboard.type(" /* é */ base *= strenght;");
  await page.locator(".cm-lintRange-error", { hasText: /^strenght$/ }).waitFor();
  assert.ok(await page.getByRole("button", { name: "Download" }).isDisabled());
  await page.getByRole("button", { name: "Fix: write strength" }).first().click();
  await status(page, "bytes");
  assert.match(await sourceLine(page, "float strength").textContent(), /é \*\/ base \*= strength;$/);
});

visit("every example compiles, if need be after its fixes", {}, async (page) => {
  for (const name of ["Particles", "Ray generation", "Two mistakes"]) {
    await pick(page, name);
    await status(page, name === "Two mistakes" ? "2 errors" : "bytes");
  }
  for (const left of ["1 error", "bytes"]) {
    await page.getByRole("button", { name: "Fix" }).first().click();
    await status(page, left);
  }
});

visit("bugs that compile are underlined, and their fixes mend them", {}, async (page) => {
  await pick(page, "Bugs that compile");
  await page.locator(".cm-lintRange-warning", { hasText: /^sum$/ }).waitFor();
  const problems = page.locator("#problems li");
  for (const count of [3, 2, 1]) {
    assert.equal(await problems.count(), count);
    await page.getByRole("button", { name: "Fix" }).first().click();
    await problems.nth(count - 1).waitFor({ state: "detached" });
  }
  await sourceLine(page, "layers[nonuniformEXT(layer)]").waitFor();
});

visit("a line lights its instructions in both texts, optimised or not", {}, async (page) => {
  await pick(page, "Particles");
  for (const goal of ["none", "speed"]) {
    await page.getByLabel("Optimise").selectOption(goal);
    for (const view of ["Listing", "Assembly"]) {
      await page.getByRole("radio", { name: view }).check();
      await sourceLine(page, "if (i >= count)").click();
      await lit(page, "UGreaterThanEqual");
      await sourceLine(page, "0.98").click();
      await lit(page, "VectorTimesScalar");
      assert.doesNotMatch((await page.locator(".lit").allTextContents()).join(), /FSub|FAdd|Label/);
    }
  }
});

const block = `#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
struct S { uint8_t c; dvec2 d; };
layout(binding = 0) uniform B { float a; vec3 b; layout(row_major) mat2x3 m; f16vec3 h[2]; S s; };
void main() {}`;
visit("a block's picture shows its padding", { link: { source: block } }, async (page) => {
  await page.getByRole("radio", { name: "Reflection" }).check();
  const titles = await page.locator(".padding").evaluateAll((cells) => cells.map((it) => it.title));
  const gaps = titles.map((title) => title.match(/\d+/g).join("@"));
  assert.deepEqual(gaps, ["12@4", "4@28", "8@40", "8@56", "8@72", "10@86", "10@102", "15@113"]);
  assert.match(await page.locator("figcaption").textContent(), /144 bytes, of which 75 are padding/);
});

const source = "#version 450\n// 100% é & #\nvoid main() { gl_Position = vec4(1.0); }";
const shared = { link: { source, stage: "vert" }, permissions: ["clipboard-read", "clipboard-write"] };
visit("a link holds the shader and its settings, and the download is its module", shared, async (page) => {
  await page.getByLabel("Target").selectOption("vulkan1.1");
  await page.getByRole("button", { name: "Copy link" }).click();
  await status(page, "copied");
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await page.goto("about:blank");
  await page.goto(link);
  await sourceLine(page, "// 100% é & #").waitFor();
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByText("Download").click()]);
  const { words } = load().compile(source, { stage: "vert", target: "vulkan1.1" });
  assert.equal(file.suggestedFilename(), "shader.vert.spv");
  assert.deepEqual(readFileSync(await file.path()), Buffer.from(words.buffer));
});

visit("Enter starts a line, whatever completions are shown", { link: { source: "" } }, async (page) => {
  await page.getByLabel("GLSL source").click();
  const lines = ["#version 450 core", "// a note on fl", "float", "f = 1.", ";void main() {}"];
  for (const line of lines) {
    await page.keyboard.type(line, { delay: 30 });
    await page.waitForTimeout(300);
    await page.keyboard.press("Enter");
  }
  assert.equal((await text(page)).replace(/^ +/gm, ""), `${lines.join("\n")}\n`);
});

const lights = `#version 450
struct Light { vec3 direction; float power; };
// The <b>only</b> light.
layout(binding = 2) uniform Sky { Light sun; };
layout(location = 0) out vec4 color;
void main() {
    color = vec4(sun.power);
}`;
const offered = (page) => page.getByRole("listbox").locator(".cm-completionLabel").allTextContents();
async function typeLine(page, typed) {
  await sourceLine(page, "color = vec4").click();
  await page.keyboard.press("End");
  await page.keyboard.press("Enter");
  await page.keyboard.type(typed, { delay: 60 });
}

visit("members complete by type, with Tab or the arrow keys", { link: { source: lights } }, async (page) => {
  await typeLine(page, "color.rgb = sun.");
  await page.getByRole("option", { name: "direction" }).waitFor();
  assert.deepEqual(await offered(page), ["direction", "power"]);
  await page.waitForTimeout(300);
  await page.keyboard.press("Tab");
  await page.keyboard.type(" * smoothst", { delay: 60 });
  await page.waitForTimeout(300);
  await page.keyboard.press("ArrowDown");
  await page.locator(".cm-completionInfo").waitFor();
  await page.keyboard.press("Enter");
  await page.keyboard.type("(0.0, ", { delay: 60 });
  await page.locator(".signature b", { hasText: "edge1" }).waitFor();
  await page.keyboard.type("1.0, sun.power); // sun.", { delay: 60 });
  await status(page, "bytes");
  await sourceLine(page, "color.rgb = sun.direction * smoothstep(0.0, 1.0, sun.power); // sun.").waitFor();
  await page.keyboard.press("Control+Space");
  await page.waitForTimeout(300);
  assert.equal(await page.locator(".cm-tooltip").count(), 0);
});

visit("the pointer and F1 tell what a name is", { link: { source: lights } }, async (page) => {
  const line = sourceLine(page, "color = vec4");
  await line.click();
  await page.keyboard.press("End");
  for (let count = 0; count < 3; count++) await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("F1");
  await page.locator(".help", { hasText: "float poweroffset 12, size 4" }).waitFor();
  await page.keyboard.press("Escape");
  await page.locator(".help").waitFor({ state: "detached" });
  const { x, y, width, height } = await sourceLine(page, "uniform Sky").evaluate((line) => {
    const range = document.createRange();
    range.selectNodeContents(line);
    return range.getBoundingClientRect().toJSON();
  });
  // That is over `sun`, which is at columns 40 to 43 of 47.
  await page.mouse.move(x + (width * 41.5) / 47, y + height / 2);
  await page.locator(".help", { hasText: "set 0, binding 2The <b>only</b> light." }).waitFor();
});

const mine = { link: { source: "#version 450\nvoid main() {}\n" } };
async function append(page, typed) {
  await page.getByLabel("GLSL source").click();
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText(typed);
}

visit("Back brings back the shader that an example replaced", mine, async (page) => {
  await append(page, "// mine");
  await pick(page, "Particles");
  await page.goBack();
  await sourceLine(page, "// mine").waitFor();
  assert.equal(await page.getByLabel("Stage").inputValue(), "frag");
  await page.goForward();
  await sourceLine(page, "GRAVITY").first().waitFor();
});

visit("undo does not go back past the start of a link", mine, async (page) => {
  await append(page, "// mine");
  for (let count = 0; count < 3; count++) await page.keyboard.press("Control+z");
  assert.equal(await text(page), mine.link.source);
});

visit("a reload keeps what was typed just before", mine, async (page) => {
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await append(page, "// just typed");
  await page.reload();
  await sourceLine(page, "// just typed").waitFor();
});

visit("a damaged link says so", mine, async (page) => {
  await page.goto(`${origin}#z=@@@`);
  await status(page, "damaged");
  assert.equal(await text(page), mine.link.source);
});

visit("old output is labelled, and another shader's is not shown", mine, async (page) => {
  await append(page, "mistake");
  await page.getByText("Out of date").waitFor();
  await pick(page, "Two mistakes");
  await page.getByText("There is no output").waitFor();
  assert.equal(await page.getByLabel("Output").textContent(), "");
});

const barrier = `#version 450
layout(local_size_x = 8) in;
void main() {
  if (gl_LocalInvocationIndex > 3) return;
  barrier();
}`;
visit("a message has its labels and notes", { link: { source: barrier, stage: "comp" } }, async (page) => {
  assert.match(await page.locator("#problems").textContent(), /Line 4so only some leave here.*note: the others/);
});

const unplaced = "#version 450\nout vec4 color;\nvoid main() { color = vec4(LEVEL); }";
visit("advice is a button that sets the option", { link: { source: unplaced } }, async (page) => {
  await page.getByLabel("Macros").fill("FOG LEVEL=0.25");
  await status(page, "1 error");
  assert.doesNotMatch(await page.locator("#problems").textContent(), /compile with/);
  await page.getByRole("button", { name: "Assign locations" }).click();
  await status(page, "bytes");
  assert.match(await page.getByLabel("Output").textContent(), /OpConstant %float 0.25/);
});

const commented = "/* not #version 100\n*/\n#version 450 /* goes\non */\nvoid main() { float16_t _half; }";
visit("a fix is not put into a comment", { link: { source: commented } }, async (page) => {
  await page.getByRole("button", { name: "Fix" }).first().click();
  await status(page, "bytes");
});

const renumbered = `#version 450
layout(location = 0) out float x;
void main() {
#line 6
  x = sin(gl_FragCoord.x);
  x *= x;
}`;
visit("lines and instructions lead to each other, after #line", { link: { source: renumbered } }, async (page) => {
  await sourceLine(page, "x *= x").click();
  await lit(page, "FMul");
  await page.locator("#code .cm-line", { hasText: "Sin" }).click();
  await page.locator("#source .cm-activeLine", { hasText: "sin" }).waitFor();
  await page.keyboard.press("Control+f");
  await page.keyboard.type("OpFMul");
  await page.locator("#code .cm-searchMatch").waitFor();
});

const large = `#version 450
struct Item { vec3 place; float a_rather_long_name_of_a_member; };
layout(binding = 0) buffer B { vec4 many[100]; mat2 late; Item items[]; } blocks[3];
void main() {}`;
visit("a block's members can be read as text", { link: { source: large } }, async (page) => {
  await page.getByRole("radio", { name: "Reflection" }).check();
  const rows = await page.locator("tr").evaluateAll((all) => all.map((it) => it.innerText.replaceAll("\t", "|")));
  assert.ok(rows.includes("1600|16|late|mat2|column 8"), rows.join("\n"));
  assert.ok(rows.includes("1616|run-time|items|Item[]|array 16"));
  assert.ok(rows.includes("1628|4|items[0].a_rather_long_name_of_a_member|float|–"));
  assert.ok(rows.includes("0|0|blocks|StorageBuffer|3"));
  const isCut = (cell) => cell.scrollWidth > cell.clientWidth;
  assert.ok(!(await Promise.all((await page.locator(".data").all()).map((it) => it.evaluate(isCut)))).includes(true));
});

/** Waits until the canvas shows a colour at a place, in its own pixels from its top left corner. */
async function pixel(page, [x, y], wanted) {
  const read = async (png) => {
    const copy = new OffscreenCanvas(1, 1).getContext("2d");
    copy.drawImage(await createImageBitmap(new Blob([Uint8Array.from(png)])), 0, 0);
    return [...copy.getImageData(0, 0, 1, 1).data];
  };
  const canvas = page.locator("canvas");
  await canvas.waitFor();
  const box = await canvas.boundingBox();
  const clip = { x: box.x + (x * box.width) / 640, y: box.y + (y * box.height) / 360, width: 1, height: 1 };
  let found;
  for (let attempt = 0; attempt < 50; attempt++) {
    found = await page.evaluate(read, [...(await page.screenshot({ clip }))]);
    if (wanted.every((it, index) => Math.abs(it - found[index]) <= 4)) return;
    await page.waitForTimeout(100);
  }
  assert.deepEqual(found, wanted);
}

const toy = `void mainImage(out vec4 color, vec2 at) {
  float buffer = float(iMouse.x > 320.0);
  color = vec4(at.y / iResolution.y, iTime > 0.2, buffer, 0.0);
}`;
visit(
  "a Shadertoy shader draws, with the time and the pointer",
  { link: { source: toy }, draws: true },
  async (page) => {
    await pixel(page, [2, 2], [255, 255, 0, 255]);
    await pixel(page, [2, 357], [0, 255, 0, 255]);
    const { width } = await page.locator("canvas").boundingBox();
    await page.locator("canvas").click({ position: { x: width - 5, y: 5 } });
    await pixel(page, [2, 2], [255, 255, 255, 255]);
    await append(page, "\nfloat f() { return missing; }");
    await page.locator(".cm-lintRange-error", { hasText: /^missing$/ }).waitFor();
  },
);

const pasted = "/*\n#version 330 is not needed\n*/\nvoid mainImage(out vec4 o, vec2 _) { o = vec4(1, 0.5, 0, 1); }";
visit("a Shadertoy shader draws when it is pasted over any other", { draws: true }, async (page) => {
  await pick(page, "Particles");
  await page.getByLabel("GLSL source").press("Control+a");
  await page.getByLabel("GLSL source").evaluate((editor, source) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", source);
    editor.dispatchEvent(Object.assign(new Event("paste", { bubbles: true }), { clipboardData }));
  }, pasted);
  await pixel(page, [9, 9], [255, 128, 0, 255]);
});

const tinted = `#version 450
layout(binding = 0) uniform Look { mat2 turn; float gains[2]; };
layout(set = 1, binding = 0) uniform sampler2D image;
layout(push_constant) uniform Push { int blue; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() { color = vec4(texture(image, turn * uv).rg * gains[1], blue, 1.0); }`;
visit("uniforms and textures have controls", { link: { source: tinted }, draws: true }, async (page) => {
  await page.getByRole("radio", { name: "Picture" }).check();
  await pixel(page, [10, 350], [20, 45, 255]);
  for (const [name, value] of Object.entries({ "gains[1]": "1", blue: "0" })) {
    await page.getByLabel(name).press("Control+a");
    await page.keyboard.type(value);
  }
  await page.getByLabel("image").selectOption("Gradient");
  await pixel(page, [480, 180], [192, 127, 0]);
});

visit("without WebGPU the page says so, and still writes WGSL", { link: { source: toy } }, async (page) => {
  await page.getByText("This browser has no WebGPU").waitFor();
  await page.getByRole("radio", { name: "WGSL" }).check();
  await page.locator("#code .cm-line", { hasText: "fn mainImage(" }).waitFor();
});

const markup = { source: "#version 450\n#error <b id=bold>x</b>\nvoid main() {}", stage: "<b id=bold>" };
visit("a shader's text stays text", { link: markup }, async (page) => {
  assert.match(await page.locator("#problems").textContent(), /< ?b id ?= ?bold ?>/);
  assert.equal(await page.locator("#bold").count(), 0);
});

visit("the manual is served beside the page, with its links and pictures", {}, async (page) => {
  await page.getByRole("link", { name: "Manual" }).click();
  await page.getByRole("img", { name: "The playground" }).evaluate((image) => image.decode());
  await page.getByRole("link", { name: "playground", exact: true }).click();
  await page.locator("h2:target", { hasText: "The playground" }).waitFor();
  await page.getByRole("link", { name: "Playground", exact: true }).click();
  await status(page, "bytes");
});

visit("the keyboard reaches every control, and leaves the editors", {}, async (page) => {
  const reached = [];
  await page.getByRole("link", { name: "Manual" }).focus();
  while (reached.length < 14) {
    await page.keyboard.press("Tab");
    reached.push(await page.evaluate(({ activeElement: it } = document) => it.id || it.ariaLabel || it.value));
  }
  const options = "macros,autoLocations,autoBindings,relaxedVulkan,legacy";
  assert.equal(reached.join(), `example,stage,target,optimize,share,download,${options},GLSL source,assembly,Output`);
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("ArrowRight");
  await page.locator("figure").waitFor();
});

visit("it fits a phone, in the dark", { viewport: { width: 360, height: 720 }, colorScheme: "dark" }, async (page) => {
  await page.getByRole("radio", { name: "Reflection" }).check();
  assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= 360);
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(22, 24, 29)");
});
