// What the calls take and give.

/** A stage, by the suffix of its files. */
export type Stage =
  | "vert"
  | "tesc"
  | "tese"
  | "geom"
  | "frag"
  | "comp"
  | "task"
  | "mesh"
  | "rgen"
  | "rint"
  | "rahit"
  | "rchit"
  | "rmiss"
  | "rcall";
export type Target = "vulkan1.0" | "vulkan1.1" | "vulkan1.2" | "vulkan1.3" | "vulkan1.4" | "opengl";
export type SpirvVersion = "1.0" | "1.1" | "1.2" | "1.3" | "1.4" | "1.5" | "1.6";
export type Goal = "none" | "speed" | "size";
export type Text = string | Uint8Array;
/** A module's words, or the bytes of a `.spv` file. */
export type Spirv = Uint32Array | Uint8Array;

export interface IncludeRequest {
  name: string;
  /** `<name>` rather than `"name"`. */
  system: boolean;
  /** The name of the file that holds the directive. */
  from: string;
}

/** Gives a file's text, or that with its full name, or nothing if there is no such file. */
export type Includer = (request: IncludeRequest) => Text | { name: string; text: Text } | undefined | null;

export interface CompileOptions {
  /** It may be left out if `name` ends in a stage. */
  stage?: Stage;
  /** The shader's name in messages and debug information. */
  name?: string;
  /** `vulkan1.0` unless given. */
  target?: Target;
  /** Overrides the version that goes with the target. */
  spirv?: SpirvVersion;
  /** Whose modules to match: `glslang` unless given. With `glslc`, `#include` needs no `#extension`. */
  dialect?: "glslang" | "glslc";
  /** The program that the shader is written for. If that gives the shader one stage, `stage` may be left out. */
  host?: "shadertoy" | "three" | "gl-transitions" | "iris" | "optifine" | "godot" | "libretro" | "opengl";
  defines?: Record<string, string>;
  include?: Includer;
  optimize?: Goal;
  /** As `-g0`, no flag, `-g` and `-gVS`. */
  debug?: "stripped" | "names" | "lines" | "source";
  /** Adds `reflection` to the result. */
  reflect?: boolean;
  /** Also writes the shader as WGSL. What WebGPU cannot do is then an error. `words` have lines, whatever `debug` says. */
  wgsl?: boolean;
  /** The name that `main` has in the module. */
  entryPoint?: string;
  /** The bug checks, each as it follows `-W`: `["all", "no-unused", "error=uninitialized"]`. None runs unless given. */
  checks?: string[];
  autoBindings?: boolean;
  autoLocations?: boolean;
  invertY?: boolean;
  /** Takes OpenGL's GLSL 1.10 to 3.30 and WebGL's ESSL 1.00 and 3.00. */
  legacy?: boolean;
  nanClamp?: boolean;
  /** Compiles a library, with every function exported. */
  noLink?: boolean;
  noWarnings?: boolean;
  /** Optimising keeps the resources that nothing uses. */
  preserveBindings?: boolean;
  /** Allows loose uniforms under Vulkan, as `-R` does. */
  relaxedVulkan?: boolean;
  warningsAreErrors?: boolean;
}

export interface OptimizeOptions {
  /** `speed` unless given. */
  goal?: Goal;
  stripDebug?: boolean;
  preserveBindings?: boolean;
  /** Optimises a module even if it is invalid. */
  skipValidation?: boolean;
}

export interface ValidateOptions {
  /** As for `spirv-val --target-env`: `vulkan1.3`, `opengl4.5` or `spv1.6`, which is the default. */
  target?: string;
  /** The flags of `spirv-val` that lift a rule, without their dashes, such as `scalar-block-layout`. */
  relax?: string[];
}

/** A rule that a module breaks. */
export interface Finding {
  /** A warning is for a rule that `spirv-val` does not enforce. */
  severity: "error" | "warning";
  text: string;
  /** Vulkan's name for the rule. */
  vuid: string | null;
  /** Where the instruction starts, in words. */
  offset: number;
  /** As assembly. */
  instruction: string | null;
  /** Where the instruction comes from, if the module has lines. */
  source: { file: string; line: number; text: string | null } | null;
}

export interface Validation {
  /** Whether no finding is an error. */
  ok: boolean;
  findings: Finding[];
}

/** A part of a file. `start` and `end` are indices into the string or the bytes that you gave for it. */
export interface Range {
  file: string;
  start: number;
  end: number;
}

export interface Location extends Range {
  /** What the shader calls the file, as changed by `#line`. */
  source: string;
  /** From 1, as changed by `#line`. */
  line: number;
  /** From 1, in bytes of UTF-8. */
  column: number;
}

export interface Edit extends Range {
  replacement: string;
}

export interface Message {
  severity: "error" | "warning";
  /** A stable name for this kind of problem. */
  code: string;
  message: string;
  location: Location | null;
  labels: { location: Location; text: string }[];
  notes: string[];
  helps: string[];
  /** Changes that together would cure the problem. */
  edits: Edit[];
}

interface Report {
  messages: Message[];
  /** The messages as the command line prints them. */
  log: string;
}

export type Result =
  | (Report & { ok: true; words: Uint32Array<ArrayBuffer>; reflection?: Reflection; wgsl?: Wgsl })
  | (Report & { ok: false; words?: undefined; reflection?: undefined; wgsl?: undefined });

/** A shader for WebGPU. `createShaderModule` takes it as it is. */
export interface Wgsl {
  code: string;
  entryPoint: string;
  /** What `requestDevice` must ask for. */
  requiredFeatures: string[];
  /** `createBindGroupLayout` takes each as it is. */
  groups: { group: number; entries: BindGroupLayoutEntry[] }[];
}

/** A `GPUBindGroupLayoutEntry`, with the name of its variable in the WGSL. */
export interface BindGroupLayoutEntry {
  name: string;
  binding: number;
  visibility: number;
  buffer?: { type: "uniform" | "storage" | "read-only-storage"; minBindingSize: number };
  sampler?: { type: "filtering" | "comparison" };
  texture?: {
    sampleType: "float" | "unfilterable-float" | "depth" | "sint" | "uint";
    viewDimension: ViewDimension;
    multisampled: boolean;
  };
  storageTexture?: { access: "write-only" | "read-only" | "read-write"; format: string; viewDimension: ViewDimension };
}

export type ViewDimension = "1d" | "2d" | "2d-array" | "3d" | "cube" | "cube-array";

export interface Reflection {
  resources: Resource[];
  push_constants: Resource[];
  specialization_constants: { id: number; name: string; type: string; default: boolean | number | string }[];
  stages: StageInterface[];
}

export interface Resource {
  name: string;
  type: string;
  /** Such as `UniformBuffer` or `CombinedImageSampler`. */
  kind: string;
  set: number;
  binding: number;
  location: number | null;
  /** The number of descriptors, or `null` for an array that was declared with `[]`. */
  count: number | null;
  /** The fewest descriptors that the module needs. For an array with `[]`, that is what its constant indices reach. */
  min_count: number;
  stages: Stage[];
  used: boolean;
  /** The bytes of a block, up to any run-time array. */
  size: number;
  members: Member[];
}

export interface Member {
  name: string;
  type: string;
  /** From the start of the block or structure that holds it. */
  offset: number;
  /** 0 for a run-time array. */
  size: number;
  /** Outermost first. */
  array_strides: number[];
  matrix_stride: number | null;
  row_major: boolean;
  members: Member[];
}

export interface StageInterface {
  stage: Stage;
  inputs: Variable[];
  outputs: Variable[];
  workgroup_size: [number, number, number] | null;
  workgroup_size_ids: (number | null)[];
}

export interface Variable {
  name: string;
  type: string;
  location: number | null;
  component: number;
}

/** A word that may be typed at the cursor. */
export interface Completion {
  label: string;
  kind: "keyword" | "extension" | "macro" | "variable" | "function" | "struct" | "member" | "swizzle" | "method";
  /** Its declaration, or the type of a built-in variable. */
  detail: string | null;
  /** Whether `documentation` describes it. */
  builtIn: boolean;
}

/** What the name from `start` to `end` is. */
export interface Hover {
  start: number;
  end: number;
  markdown: string;
}

export interface SignatureHelp {
  /** `head` is the text before the `(`. */
  signatures: { head: string; parameters: string[] }[];
  activeSignature: number;
  activeParameter: number;
}

export type StageName = "vertex" | "fragment" | "compute";

export interface Glissa {
  /** A mistake in the shader gives `ok: false`. One in the options throws. */
  compile(source: Text, options: CompileOptions): Result;
  /** Takes a module from any compiler. */
  optimize(module: Spirv, options?: OptimizeOptions): Uint32Array<ArrayBuffer>;
  /** Takes a module from any compiler. */
  validate(module: Spirv, options?: ValidateOptions): Validation;
  /** Takes a module from any compiler. It throws if the module is not valid, or needs what WebGPU lacks. */
  wgsl(module: Spirv): Wgsl;
  /** The table that `glslang -H` prints. */
  listing(module: Spirv): string;
  /** The text that `spirv-dis` prints. */
  assembly(module: Spirv): string;
  /** The page of a bug check, in Markdown. The check's name is the `code` of its messages. */
  explain(check: string): string;
  /** What may be typed at an index, the nearest names first. They are not filtered by the word that has been begun. */
  complete(source: string, cursor: number, options: CompileOptions): Completion[];
  hover(source: string, cursor: number, options: CompileOptions): Hover | null;
  /** The overloads of the call that is open at the cursor. */
  signatures(source: string, cursor: number, options: CompileOptions): SignatureHelp | null;
  /** What a built-in function or variable does, in Markdown. */
  documentation(name: string): string;
  /** The call of `@webgpu/glslang`. It throws the log if the shader has errors. */
  compileGLSL(
    source: string,
    stage: StageName | Stage,
    debug?: boolean,
    spirv?: SpirvVersion,
  ): Uint32Array<ArrayBuffer>;
  /** As `compileGLSL`. There is nothing for `free` to do. */
  compileGLSLZeroCopy(...call: Parameters<Glissa["compileGLSL"]>): {
    readonly data: Uint32Array<ArrayBuffer>;
    free(): void;
  };
}
