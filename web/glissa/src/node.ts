// The way in for Node.

import { readFileSync } from "node:fs";
import { create } from "./glissa.js";
import type { Glissa } from "./types.js";

export type * from "./types.js";

/** Loads the compiler. The result can be awaited, as in a browser, or used at once. `wasm` is a file. */
export default function load(wasm: string | URL = new URL("./glissa.wasm", import.meta.url)): Glissa & Promise<Glissa> {
  const glissa = create(new WebAssembly.Module(readFileSync(wasm)));
  return Object.assign(Promise.resolve(glissa), glissa);
}

// This makes `require("glissa")` the function itself.
export { load as "module.exports" };
