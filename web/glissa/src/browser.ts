// The way in for browsers, workers and bundlers.

import { create } from "./glissa.js";
import type { Glissa } from "./types.js";

export type * from "./types.js";

/** Loads the compiler. `wasm` is `glissa.wasm` or its address, for when that file is not beside this one. */
export default async function load(
  wasm: string | URL | WebAssembly.Module = new URL("./glissa.wasm", import.meta.url),
): Promise<Glissa> {
  if (wasm instanceof WebAssembly.Module) return create(wasm);
  const response = await fetch(wasm);
  if (!response.ok) throw new Error(`${wasm} did not load: status ${response.status}`);
  return create(await WebAssembly.compile(await response.arrayBuffer()));
}
