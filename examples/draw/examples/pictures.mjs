// `cargo run --example pictures -- VERTEX FRAGMENT… | node examples/pictures.mjs GLISSAC PACKAGES VERTEX` draws with each
// shader's WGSL in Dawn, with and without optimising, and compares the picture with the one that its SPIR-V drew.
// The resources are made from glissa's reflection alone.
import { createInterface } from "node:readline";
import { GPUBufferUsage as Usage, GPUTextureUsage as TextureUsage, device, read, translate } from "./dawn.mjs";

// These, `noise` and the shapes are as in pictures.rs.
const PICTURE_SIZE = 32;
const TEXTURE_SIZE = 8;
const LEVELS = 3;
const WORDS = 2048;
const COVER = [-1, -1, 0, 1, 3, -1, 0, 1, -1, 3, 0, 1];
const RAMP = Array.from({ length: 64 }, (_, index) => index / 32);
/** The dimension, the height, and the depth or the number of layers. @type {Record<string, [string, number, number]>} */
const SHAPES = {
  "1d": ["1d", 1, 1],
  "2d": ["2d", TEXTURE_SIZE, 1],
  "2d-array": ["2d", TEXTURE_SIZE / 2, 3],
  "3d": ["3d", TEXTURE_SIZE / 2, TEXTURE_SIZE],
  cube: ["2d", TEXTURE_SIZE, 6],
  "cube-array": ["2d", TEXTURE_SIZE, 12],
};
/** @type {Record<string, string>} */
const FORMATS = { depth: "depth16unorm", uint: "rgba8uint", sint: "rgba8sint" };
/** WebGPU copies into buffers only rows of this many bytes. */
const ROW_BYTES = 256;
/** Two devices may round a channel differently. */
const TOLERANCE = 1;

/** @type {(binding: number) => Uint32Array} */
function noise(binding) {
  const scramble = (/** @type {number} */ number) => Math.imul(number ^ (number >>> 15), 0x9e3779b9);
  return Uint32Array.from({ length: WORDS }, (_, index) => scramble(scramble(binding * WORDS + index + 1)));
}

/** @type {(floats: number[]) => any} */
function makeBuffer(floats) {
  const usage = Usage.VERTEX | Usage.UNIFORM | Usage.STORAGE | Usage.COPY_DST;
  const buffer = device.createBuffer({ size: floats.length * 4, usage });
  device.queue.writeBuffer(buffer, 0, Float32Array.from(floats));
  return buffer;
}

/** @type {(binding: number, layout: { sampleType: string, viewDimension: string }) => any} */
function makeTexture(binding, { sampleType, viewDimension }) {
  const [dimension, height, depth] = SHAPES[viewDimension];
  const mipLevelCount = dimension === "1d" ? 1 : LEVELS;
  const format = FORMATS[sampleType] ?? "rgba8unorm";
  const usage = TextureUsage.TEXTURE_BINDING | TextureUsage.COPY_DST;
  const texture = device.createTexture({
    dimension,
    size: [TEXTURE_SIZE, height, depth],
    format,
    mipLevelCount,
    usage,
  });
  let offset = 0;
  for (let mipLevel = 0; mipLevel < mipLevelCount; mipLevel++) {
    const size = [TEXTURE_SIZE >> mipLevel, height >> mipLevel, dimension === "3d" ? depth >> mipLevel : depth];
    const layout = { offset, bytesPerRow: size[0] * (sampleType === "depth" ? 2 : 4), rowsPerImage: size[1] };
    device.queue.writeTexture({ texture, mipLevel }, noise(binding), layout, size);
    offset += layout.bytesPerRow * size[1] * size[2];
  }
  return texture.createView({ dimension: viewDimension });
}

/** @type {(entry: any) => any} */
function makeResource({ binding, buffer, texture, sampler }) {
  if (buffer) return { buffer: makeBuffer(RAMP) };
  if (texture) return makeTexture(binding, texture);
  const compare = sampler.type === "comparison" ? "less" : undefined;
  return device.createSampler({ addressModeU: "repeat", addressModeV: "repeat", addressModeW: "repeat", compare });
}

/** @type {(vertexCode: string, fragment: { code: string, entries: any[] }) => Promise<Uint8Array>} */
async function draw(vertexCode, { code, entries }) {
  const format = "rgba8unorm";
  const layout = device.createBindGroupLayout({ entries });
  const attributes = [{ shaderLocation: 0, offset: 0, format: "float32x4" }];
  const pipeline = device.createRenderPipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
    vertex: { module: device.createShaderModule({ code: vertexCode }), buffers: [{ arrayStride: 16, attributes }] },
    fragment: { module: device.createShaderModule({ code }), targets: [{ format }] },
  });
  const resources = entries.map((entry) => ({ binding: entry.binding, resource: makeResource(entry) }));
  const size = [PICTURE_SIZE, PICTURE_SIZE];
  const texture = device.createTexture({ size, format, usage: TextureUsage.RENDER_ATTACHMENT | TextureUsage.COPY_SRC });
  const buffer = device.createBuffer({ size: ROW_BYTES * PICTURE_SIZE, usage: Usage.MAP_READ | Usage.COPY_DST });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view: texture.createView(), loadOp: "clear", storeOp: "store" }],
  });
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout, entries: resources }));
  pass.setVertexBuffer(0, makeBuffer(COVER));
  pass.draw(3);
  pass.end();
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: ROW_BYTES }, size);
  device.queue.submit([encoder.finish()]);
  return new Uint8Array(await read(buffer)).filter((_, index) => index % ROW_BYTES < PICTURE_SIZE * 4);
}

/** What is wrong with a picture, if anything. @type {(file: string, level: string, expected: number[]) => Promise<string | undefined>} */
async function fault(file, level, expected) {
  const vertex = translate(process.argv[4], level, "-finvert-y");
  const fragment = translate(file, level);
  if (!vertex || !fragment) return "glissa refuses it";
  device.pushErrorScope("validation");
  const found = await draw(vertex.code, fragment);
  const error = await device.popErrorScope();
  if (error) return error.message;
  if (new Set(found).size < 4) return "the picture shows next to nothing";
  const wrong = [...found.keys()].filter((index) => Math.abs(found[index] - expected[index]) > TOLERANCE);
  if (wrong.length === 0) return undefined;
  return `${wrong.length} channels differ; byte ${wrong[0]} is ${found[wrong[0]]}, not ${expected[wrong[0]]}`;
}

const counts = { same: 0, different: 0 };
for await (const line of createInterface({ input: process.stdin })) {
  const [, bytes, file] = /^(\[.*?\]) (.*)/.exec(line) ?? [];
  for (const level of ["-O0", "-O"]) {
    const found = await fault(file, level, JSON.parse(bytes));
    if (found) console.log(`${file} ${level}: ${found}`);
    counts[found ? "different" : "same"]++;
  }
}
console.log(counts);
// Dawn keeps the process alive.
process.exit(counts.different === 0 && counts.same > 0 ? 0 : 1);
