// What the user has chosen, and the link that holds it.

import type { CompileOptions, Goal, Stage, Target } from "glissa";

export type Choice = "stage" | "target" | "optimize";
export type Switch = keyof typeof SWITCHES;

export interface Settings extends Record<Switch, boolean> {
  source: string;
  stage: Stage;
  target: Target;
  optimize: Goal;
  /** `NAME` or `NAME=VALUE`, with spaces between. */
  macros: string;
}

/** The first of each is the default. */
export const CHOICES: { [K in Choice]: Settings[K][] } = {
  stage: "frag vert comp tesc tese geom task mesh rgen rint rahit rchit rmiss rcall".split(" ") as Stage[],
  target: ["vulkan1.3", "vulkan1.4", "vulkan1.2", "vulkan1.1", "vulkan1.0", "opengl"],
  optimize: ["none", "speed", "size"],
};

/** The options of the compiler that are off by default, with their labels. */
export const SWITCHES = {
  autoLocations: "Assign locations",
  autoBindings: "Assign bindings",
  relaxedVulkan: "Allow loose uniforms",
  legacy: "Take old GLSL and WebGL",
};

export const choices = Object.keys(CHOICES) as Choice[];
export const switches = Object.keys(SWITCHES) as Switch[];

/** A link may unpack to no more than this, so that a hostile one cannot use up the memory. */
const MOST_BYTES = 1 << 22;

export function isShadertoy(source: string): boolean {
  const code = source.replace(/\/\/.*|\/\*[^]*?(\*\/|$)/g, " ");
  return /\bmainImage\b/.test(code) && !/^[ \t]*#[ \t]*version\b/m.test(code);
}

export function compileOptions({ source, macros, ...options }: Settings): CompileOptions & { name: string } {
  const definitions = macros.split(/\s+/).filter((it) => it !== "");
  const defines = definitions.map((it) => (it.includes("=") ? it.split(/=(.*)/, 2) : [it, "1"]));
  const host = options.stage === "frag" && isShadertoy(source) ? { host: "shadertoy" as const } : {};
  return { ...options, ...host, name: `shader.${options.stage}`, defines: Object.fromEntries(defines) };
}

export function toFields(settings: Partial<Settings>): string {
  const stated = Object.entries(settings).filter(([key, value]) => key === "source" || value);
  return new URLSearchParams(stated.map(([key, value]) => [key, String(value)])).toString();
}

/** Whatever is missing or unknown gets its default. */
export function fromFields(text: string): Settings {
  const fields = new URLSearchParams(text);
  const pick = (key: Choice) => CHOICES[key].find((it) => it === fields.get(key)) ?? CHOICES[key][0];
  return {
    source: fields.get("source") ?? "",
    macros: fields.get("macros") ?? "",
    ...Object.fromEntries(choices.map((key) => [key, pick(key)])),
    ...Object.fromEntries(switches.map((key) => [key, fields.has(key)])),
  } as Settings;
}

/** A browser does not send the fragment to the server. */
export async function toFragment(settings: Settings): Promise<string> {
  const packed = new Blob([toFields(settings)]).stream().pipeThrough(new CompressionStream("deflate-raw"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#z=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** It throws if the link is damaged. The links of version 0.1.0 hold the fields unpacked. */
export async function fromFragment(fragment: string): Promise<Settings | undefined> {
  const fields = new URLSearchParams(fragment.slice(1));
  if (fields.has("source")) return fromFields(fragment.slice(1));
  const base64 = fields.get("z")?.replaceAll("-", "+").replaceAll("_", "/");
  if (base64 === undefined) return undefined;
  let length = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      length += chunk.length;
      if (length > MOST_BYTES) throw new RangeError("the link is too large");
      output.enqueue(chunk);
    },
  });
  const packed = new Blob([Uint8Array.from(atob(base64), (it) => it.charCodeAt(0))]).stream();
  return fromFields(
    await new Response(packed.pipeThrough(new DecompressionStream("deflate-raw")).pipeThrough(limit)).text(),
  );
}
