// Times GLSL to WGSL here and in Babylon's glslang and twgsl, on the shaders that both accept:
// speed-wgsl.js FOLDER_OF_BABYLONJS_CORE SHADER...
import { readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { compileFunction } from "node:vm";
import load from "glissa";

const STAGES = { ".vert": "vertex", ".frag": "fragment", ".comp": "compute" };
const ROUNDS = 10;
const [peer, ...paths] = process.argv.slice(2);

/** Babylon's scripts are made for a page, so each gets what it would find in one. */
function loadAsset(name) {
  const file = (suffix) => readFileSync(join(peer, "assets", name, name + suffix));
  const page = {
    module: {},
    exports: {},
    window: {},
    document: {},
    process: undefined,
    console: { log() {}, warn() {}, error() {} },
    fetch: async () => new Response(file(".wasm"), { headers: { "Content-Type": "application/wasm" } }),
  };
  compileFunction(file(".js").toString(), Object.keys(page))(...Object.values(page));
  return page.module.exports();
}

const glissa = load();
const glslang = await loadAsset("glslang");
const twgsl = await loadAsset("twgsl");
const translators = {
  glissa: ({ text, name }) => glissa.compile(text, { name, wgsl: true }).wgsl?.code,
  babylon: ({ text, name }) => twgsl.convertSpirV2WGSL(glslang.compileGLSL(text, STAGES[extname(name)], false)),
};

// Where twgsl fails, it gives a message, or its last result once more.
const lastResults = new Map();
function accepts(translate, shader) {
  try {
    const code = translate(shader);
    const isNew = code !== lastResults.get(translate);
    lastResults.set(translate, code);
    return isNew && /@(vertex|fragment|compute)/.test(code);
  } catch {
    return false;
  }
}

function processorTime() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

const shaders = paths
  .map((name) => ({ name, text: readFileSync(name, "utf8") }))
  .filter((shader) => Object.values(translators).every((translate) => accepts(translate, shader)));
const best = { glissa: Infinity, babylon: Infinity };
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, translate] of Object.entries(translators)) {
    const start = processorTime();
    for (const shader of shaders) translate(shader);
    best[name] = Math.min(best[name], processorTime() - start);
  }
}
console.log(`${shaders.length} shaders, in ms:`, best, `${(best.babylon / best.glissa).toFixed(1)} times`);
