// Times compileGLSL here and in @webgpu/glslang, on the shaders that both accept: speed.js FOLDER_OF_THAT_PACKAGE SHADER...
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { extname, resolve } from "node:path";
import load from "glissa";

const STAGES = { ".vert": "vertex", ".frag": "fragment", ".comp": "compute" };
const [peer, ...paths] = process.argv.slice(2);
const compilers = { glissa: load(), glslang: createRequire(import.meta.url)(resolve(peer))() };

function bothAccept([text, stage]) {
  try {
    return Object.values(compilers).every((compiler) => compiler.compileGLSL(text, stage, false).length > 0);
  } catch {
    return false;
  }
}

const shaders = paths.map((path) => [readFileSync(path, "utf8"), STAGES[extname(path)]]).filter(bothAccept);
const best = { glissa: Infinity, glslang: Infinity };
for (let round = 0; round < 10; round++) {
  for (const [name, compiler] of Object.entries(compilers)) {
    const start = performance.now();
    for (const [text, stage] of shaders) compiler.compileGLSL(text, stage, false);
    best[name] = Math.min(best[name], performance.now() - start);
  }
}
console.log(`${shaders.length} shaders, in ms:`, best, `${(best.glslang / best.glissa).toFixed(1)} times`);
