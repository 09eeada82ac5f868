// `cargo run --example buffers -- --hashes FILE… | node examples/webgpu.mjs GLISSAC PACKAGES` runs each shader's WGSL in
// Dawn, with and without optimising, and compares its buffers with those that its SPIR-V left.
import { createInterface } from "node:readline";
import { GPUBufferUsage as Usage, device, read, translate } from "./dawn.mjs";

// These and `contents` are as in buffers.rs.
const WORDS = 2048;
const INPUT_SETS = 3;

const usage = Usage.STORAGE | Usage.UNIFORM | Usage.COPY_SRC | Usage.COPY_DST;
const buffers = [0, 1, 2, 3].map(() => device.createBuffer({ size: WORDS * 4, usage }));
const result = device.createBuffer({ size: buffers.length * WORDS * 4, usage: Usage.MAP_READ | Usage.COPY_DST });

/** @type {(set: number, binding: number) => Uint32Array | Float32Array} */
function contents(set, binding) {
  const numbers = Array.from({ length: WORDS }, (_, index) => (set * 4 + binding) * WORDS + index);
  if (set === INPUT_SETS - 1) return Float32Array.from(numbers);
  return Uint32Array.from(numbers, (number) => (Math.imul(number * number, 0x9e3779b9) >>> 29) - set);
}

/** @type {(code: string, entries: object[]) => Promise<string>} Gives the hash of the buffers, or an error. */
async function run(code, entries) {
  device.pushErrorScope("validation");
  const layout = device.createBindGroupLayout({ entries });
  const compute = { module: device.createShaderModule({ code }) };
  const pipeline = device.createComputePipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
    compute,
  });
  const group = device.createBindGroup({
    layout,
    entries: entries.map(({ binding }) => ({ binding, resource: { buffer: buffers[binding] } })),
  });
  let hash = 0x811c9dc5;
  for (let set = 0; set < INPUT_SETS; set++) {
    buffers.forEach((buffer, binding) => device.queue.writeBuffer(buffer, 0, contents(set, binding)));
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(1);
    pass.end();
    buffers.forEach((buffer, binding) => encoder.copyBufferToBuffer(buffer, 0, result, binding * WORDS * 4, WORDS * 4));
    device.queue.submit([encoder.finish()]);
    for (const word of new Uint32Array(await read(result)))
      hash = Math.imul((hash << 5) ^ (hash >>> 27) ^ word, 0x01000193);
  }
  return (await device.popErrorScope())?.message ?? String(hash >>> 0);
}

const counts = { same: 0, refused: 0, different: 0 };
for await (const line of createInterface({ input: process.stdin })) {
  const [, expected, file] = /^(\d+) (.*)/.exec(line) ?? [];
  let verdict = "same";
  for (const level of ["-O0", "-O"]) {
    const shader = translate(file, level);
    if (!shader) {
      if (verdict === "same") verdict = "refused";
      break;
    }
    const found = await run(shader.code, shader.entries);
    if (found === expected) continue;
    console.log(`${file} ${level}: ${found.slice(0, 300)}`);
    verdict = "different";
  }
  counts[verdict]++;
}
console.log(counts);
// Dawn keeps the process alive.
process.exit(counts.different === 0 && counts.same > counts.refused ? 0 : 1);
