// The calls, on a compiled WebAssembly module.

import { type Answer, Instance, type Resolver } from "./instance.js";
import { decode, encode, indices, reindex } from "./text.js";
import type {
  CompileOptions,
  Completion,
  Glissa,
  Hover,
  Includer,
  Result,
  SignatureHelp,
  Spirv,
  Stage,
  Text,
  Validation,
  Wgsl,
} from "./types.js";

const STAGES = new Map<string, Stage>([
  ["vertex", "vert"],
  ["fragment", "frag"],
  ["compute", "comp"],
]);

function bytesOf(module: Spirv): Uint8Array {
  if (!ArrayBuffer.isView(module)) throw new TypeError("a module must be a Uint32Array or a Uint8Array");
  return new Uint8Array(module.buffer, module.byteOffset, module.byteLength);
}

/** Notes in `files` what `include` finds. */
function resolver(include: Includer, files: Map<string, Text>): Resolver {
  return (request) => {
    const found = include(request);
    if (found === undefined || found === null) return "the `include` function has no such file";
    if (found instanceof Promise) throw new TypeError("`include` must give a file at once, and not a promise of one");
    const file = typeof found === "string" || found instanceof Uint8Array ? { name: request.name, text: found } : found;
    files.set(file.name, file.text);
    return file;
  };
}

export function create(module: WebAssembly.Module): Glissa {
  let idle: Instance | undefined = new Instance(module);

  // A call from within `include`, or after one that was stopped halfway, finds no idle instance and makes its own.
  function run<T>(
    request: { call: string; options?: object; offset?: number },
    input: Uint8Array,
    resolve?: Resolver,
  ): Answer<T> {
    const instance = idle ?? new Instance(module);
    idle = undefined;
    const answer = instance.run<T>(request, input, resolve);
    idle = instance;
    if (answer.description.failure !== undefined) throw new Error(answer.description.failure);
    return answer;
  }

  const compile: Glissa["compile"] = (source, { include, name = "shader", ...options } = {}) => {
    const files = new Map([[name, source]]);
    const resolve = include && resolver(include, files);
    const { description, payload } = run<Result>(
      { call: "compile", options: { name, ...options } },
      encode(source),
      resolve,
    );
    reindex(description.messages, files);
    const { messages, log, reflection, wgsl } = description;
    if (payload.length === 0) return { ok: false, messages, log };
    return { ok: true, words: new Uint32Array(payload.buffer), messages, log, reflection, wgsl };
  };

  function atCursor<T>(call: string, source: string, cursor: number, { include, ...options }: CompileOptions): T {
    if (!(cursor >= 0 && cursor <= source.length)) throw new RangeError("the cursor is not in the shader");
    const offset = encode(source.slice(0, cursor)).length;
    const resolve = include && resolver(include, new Map());
    return run<{ found: T }>({ call, options, offset }, encode(source), resolve).description.found;
  }

  const hover: Glissa["hover"] = (source, cursor, options) => {
    const found = atCursor<Hover | null>("hover", source, cursor, options);
    if (!found) return null;
    const table = indices(source);
    return { ...found, start: table[found.start], end: table[found.end] };
  };

  const compileGLSL: Glissa["compileGLSL"] = (source, stage, debug, spirv) => {
    const result = compile(source, {
      stage: STAGES.get(stage) ?? (stage as Stage),
      spirv,
      debug: debug ? "lines" : "names",
    });
    if (!result.ok) throw new Error(result.log);
    return result.words;
  };

  return {
    compile,
    optimize: (module, options = {}) =>
      new Uint32Array(run({ call: "optimize", options }, bytesOf(module)).payload.buffer),
    validate: (module, options = {}) => run<Validation>({ call: "validate", options }, bytesOf(module)).description,
    wgsl: (module) => run<Wgsl>({ call: "wgsl" }, bytesOf(module)).description,
    listing: (module) => decode(run({ call: "listing" }, bytesOf(module)).payload),
    assembly: (module) => decode(run({ call: "assembly" }, bytesOf(module)).payload),
    explain: (check) => decode(run({ call: "explain" }, encode(check)).payload),
    complete: (...call) => atCursor<Completion[]>("complete", ...call),
    hover,
    signatures: (...call) => atCursor<SignatureHelp | null>("signatures", ...call),
    documentation: (name) => decode(run({ call: "documentation" }, encode(name)).payload),
    compileGLSL,
    compileGLSLZeroCopy: (...call) => ({ data: compileGLSL(...call), free() {} }),
  };
}
