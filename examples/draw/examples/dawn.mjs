// What the scripts beside this one share. Their first arguments are GLISSAC, and PACKAGES: a folder in which npm has
// installed `webgpu`.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";

const [glissac, packages] = process.argv.slice(2);
const { create, globals } = await import(createRequire(`${packages}/`).resolve("webgpu"));
export const { GPUBufferUsage, GPUMapMode, GPUTextureUsage } = globals;
// The device ends when this is collected.
export const gpu = create([]);
const adapter = await gpu.requestAdapter();
export const device = await adapter.requestDevice({
  requiredFeatures: ["shader-f16", "subgroups"].filter((it) => adapter.features.has(it)),
});

const scratch = mkdtempSync(join(tmpdir(), "wgsl-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/**
 * The WGSL of a shader and the layout of its first group, or nothing if glissa refuses it.
 * @type {(file: string, ...flags: string[]) => { code: string, entries: any[] } | undefined}
 */
export function translate(file, ...flags) {
  const output = join(scratch, "shader.wgsl");
  const all = ["--target-env=vulkan1.1", "--emit=wgsl", "--reflect=json", ...flags, file, "-o", output];
  const { status, stdout } = spawnSync(glissac, all, { encoding: "utf8" });
  if (status === 1) return undefined;
  return { code: readFileSync(output, "utf8"), entries: JSON.parse(stdout).webgpu.groups[0]?.entries ?? [] };
}

/** @type {(buffer: any) => Promise<ArrayBuffer>} */
export async function read(buffer) {
  await buffer.mapAsync(GPUMapMode.READ);
  const bytes = buffer.getMappedRange().slice(0);
  buffer.unmap();
  return bytes;
}
