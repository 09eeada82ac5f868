// The pictures that a shader's textures can show.

export const TEXTURE_SIZE = 256;

function hash(seed: number): number {
  const mixed = Math.imul(seed ^ (seed >>> 15), 0x2c1b3c6d);
  return Math.imul(mixed ^ (mixed >>> 12), 0x297a2d39) >>> 24;
}

/** Each gives red, green, blue and alpha, from 0 to 255. */
export const TEXTURES: Record<string, (x: number, y: number) => number[]> = {
  Checks: (x, y) => ((x ^ y) & 32 ? [235, 235, 225, 255] : [40, 90, 200, 255]),
  Noise: (x, y) => [0, 1, 2, 3].map((channel) => hash((y * TEXTURE_SIZE + x) * 4 + channel + 1)),
  Gradient: (x, y) => [x, y, 255 - x, 255],
};

/** Every layer has the same picture. */
export function makeTexture(device: GPUDevice, name: string, dimension: GPUTextureViewDimension): GPUTexture {
  const layers = dimension.startsWith("cube") ? 6 : 1;
  const texture = device.createTexture({
    size: [TEXTURE_SIZE, TEXTURE_SIZE, layers],
    dimension: dimension === "3d" ? "3d" : "2d",
    format: "rgba8unorm",
    usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST,
  });
  const texels = new Uint8Array(TEXTURE_SIZE * TEXTURE_SIZE * 4);
  for (let at = 0; at < TEXTURE_SIZE * TEXTURE_SIZE; at++) {
    texels.set(TEXTURES[name](at % TEXTURE_SIZE, Math.floor(at / TEXTURE_SIZE)), at * 4);
  }
  for (let z = 0; z < layers; z++) {
    const layout = { bytesPerRow: TEXTURE_SIZE * 4 };
    device.queue.writeTexture({ texture, origin: [0, 0, z] }, texels, layout, [TEXTURE_SIZE, TEXTURE_SIZE]);
  }
  return texture;
}
