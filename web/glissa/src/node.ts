// The way in for Node.

import { readFileSync } from "node:fs";
import { create } from "./glissa.js";
import type { Glissa } from "./types.js";

export type * from "./types.js";

/** Loads the compiler. The result can be awaited, as in a browser, or used at once. */
export default function load(): Glissa & Promise<Glissa> {
  const glissa = create(new WebAssembly.Module(readFileSync(new URL("./glissa.wasm", import.meta.url))));
  return Object.assign(Promise.resolve(glissa), glissa);
}

// This makes `require("glissa")` the function itself.
export { load as "module.exports" };
