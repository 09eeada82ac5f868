// Between JavaScript's strings and the compiler's UTF-8.

import type { Message, Text } from "./types.js";

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export function encode(text: Text): Uint8Array {
  if (typeof text === "string") return encoder.encode(text);
  if (text instanceof Uint8Array) return text;
  throw new TypeError("a shader's text must be a string or a Uint8Array");
}

export function decode(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

/** For each offset into the UTF-8 of `text`, the index into `text`. */
export function indices(text: string): Uint32Array {
  const bytes = encode(text);
  const table = new Uint32Array(bytes.length + 1);
  bytes.forEach((byte, at) => (table[at + 1] = table[at] + (byte >= 0xf0 ? 2 : byte >> 6 === 2 ? 0 : 1)));
  return table;
}

/** Turns byte offsets into string indices, in the files that were given as strings. */
export function reindex(messages: Message[], files: Map<string, Text>): void {
  const tables = new Map<string, Uint32Array>();
  for (const { location, labels, edits } of messages) {
    for (const range of [location, ...labels.map((label) => label.location), ...edits]) {
      const text = range && files.get(range.file);
      if (!range || typeof text !== "string") continue;
      const table = tables.get(range.file) ?? indices(text);
      tables.set(range.file, table);
      [range.start, range.end] = [table[range.start], table[range.end]];
    }
  }
}
