// The calls, on a compiled WebAssembly module.

import { type Answer, Instance, type Resolver } from "./instance.js";
import { decode, encode, reindex } from "./text.js";
import type { Glissa, Includer, Result, Spirv, Stage, Text, Validation, Wgsl } from "./types.js";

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
  function run<T>(call: string, options: object, input: Uint8Array, resolve?: Resolver): Answer<T> {
    const instance = idle ?? new Instance(module);
    idle = undefined;
    const answer = instance.run<T>({ call, options }, input, resolve);
    idle = instance;
    if (answer.description.failure !== undefined) throw new Error(answer.description.failure);
    return answer;
  }

  const compile: Glissa["compile"] = (source, { include, name = "shader", ...options } = {}) => {
    const files = new Map([[name, source]]);
    const resolve = include && resolver(include, files);
    const { description, payload } = run<Result>("compile", { name, ...options }, encode(source), resolve);
    reindex(description.messages, files);
    const { messages, log, reflection, wgsl } = description;
    if (payload.length === 0) return { ok: false, messages, log };
    return { ok: true, words: new Uint32Array(payload.buffer), messages, log, reflection, wgsl };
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
    optimize: (module, options = {}) => new Uint32Array(run("optimize", options, bytesOf(module)).payload.buffer),
    validate: (module, options = {}) => run<Validation>("validate", options, bytesOf(module)).description,
    wgsl: (module) => run<Wgsl>("wgsl", {}, bytesOf(module)).description,
    listing: (module) => decode(run("listing", {}, bytesOf(module)).payload),
    assembly: (module) => decode(run("assembly", {}, bytesOf(module)).payload),
    explain: (check) => decode(run("explain", {}, encode(check)).payload),
    compileGLSL,
    compileGLSLZeroCopy: (...call) => ({ data: compileGLSL(...call), free() {} }),
  };
}
