// Compares the package with the program on a table of glslang command lines: native.js GLISSA TABLE ROOT
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import load from "glissa";

const SWITCHES = {
  "-V": {},
  "-G": { target: "opengl" },
  "--amb": { autoBindings: true },
  "--aml": { autoLocations: true },
  "--no-link": { noLink: true },
};

function optionsOf(words) {
  const options = {};
  for (let word; (word = words.shift());) {
    if (word === "--target-env") {
      const value = words.shift();
      Object.assign(options, value.startsWith("spirv") ? { spirv: value.slice(5) } : { target: value });
    } else {
      Object.assign(options, word.startsWith("-") ? (SWITCHES[word] ?? assert.fail(word)) : { name: word });
    }
  }
  return options;
}

function include({ name, from }) {
  const path = join(dirname(from), name);
  return { name: path, text: readFileSync(path) };
}

const [program, table, root] = process.argv.slice(2).map((path) => resolve(path));
const glissa = load();
const scratch = mkdtempSync(join(tmpdir(), "glissa-"));
const output = join(scratch, "native.spv");
const rows = readFileSync(table, "utf8")
  .split("\n")
  .filter((row) => row.startsWith("glslang\t"));
process.chdir(root);
const differing = rows.filter((row) => {
  const words = row.split("\t")[1].split(" ");
  const native = spawnSync(program, [...words, "-o", output]);
  const options = optionsOf(words);
  const result = glissa.compile(readFileSync(options.name), { ...options, include });
  if (native.status !== 0 || !result.ok) return native.status === 0 || result.ok;
  return !readFileSync(output).equals(new Uint8Array(result.words.buffer));
});
rmSync(scratch, { recursive: true });
console.log([...differing, `${rows.length - differing.length} of ${rows.length} are the same`].join("\n"));
process.exitCode = rows.length > 0 && differing.length === 0 ? 0 : 1;
