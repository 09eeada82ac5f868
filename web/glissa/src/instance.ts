// One running copy of the WebAssembly module. `crates/glissa-wasm/src/host.rs` is the other end.

import { decode, encode } from "./text.js";
import type { IncludeRequest, Text } from "./types.js";

/** A file, or the reason why there is none. */
export type Resolver = (request: IncludeRequest) => { name: string; text: Text } | string;

export interface Answer<T> {
  description: T & { failure?: string };
  payload: Uint8Array<ArrayBuffer>;
}

export class Instance {
  #exports: { memory: WebAssembly.Memory; run(): void };
  #toModule: Uint8Array[] = [];
  #fromModule: Uint8Array<ArrayBuffer>[] = [];
  #resolve?: Resolver;

  constructor(module: WebAssembly.Module) {
    const memory = () => new Uint8Array(this.#exports.memory.buffer);
    // Addresses arrive as signed numbers.
    const host = {
      peek: () => this.#toModule[0].length,
      take: (start: number) => memory().set(this.#toModule.shift() ?? [], start >>> 0),
      give: (start: number, length: number) =>
        this.#fromModule.push(memory().slice(start >>> 0, (start >>> 0) + length)),
      include: () => this.#include(),
    };
    this.#exports = new WebAssembly.Instance(module, { host }).exports as { memory: WebAssembly.Memory; run(): void };
  }

  /** If it throws, the module was stopped halfway, and this instance is of no more use. */
  run<T>(request: object, input: Uint8Array, resolve?: Resolver): Answer<T> {
    this.#toModule = [encode(JSON.stringify(request)), input];
    this.#resolve = resolve;
    this.#exports.run();
    const [description, payload] = this.#fromModule.splice(0);
    return { description: JSON.parse(decode(description)), payload };
  }

  #include(): boolean {
    const [request] = this.#fromModule.splice(0);
    const file = this.#resolve?.(JSON.parse(decode(request))) ?? "the options have no `include` function";
    this.#toModule = (typeof file === "string" ? [file] : [file.name, file.text]).map(encode);
    return typeof file !== "string";
  }
}
