// The pipeline and the resources that draw one fragment shader over the whole canvas.

import type { BindGroupLayoutEntry, Reflection, Wgsl } from "glissa";
import { element } from "../dom";
import { TEXTURES, makeTexture } from "./textures";
import { type Frame, fieldsOf, fill } from "./uniforms";

/** Where the WGSL has the push constants. */
const PUSH_CONSTANTS = { set: 0, binding: 499 };

/** The textures that have been made, and the choice for each name. Both outlive a compile. */
const textures = new Map<string, GPUTexture>();
const menus = new Map<string, HTMLSelectElement>();

export interface Scene {
  controls: HTMLElement[];
  draw(pass: GPURenderPassEncoder, frame: Frame): void;
  destroy(): void;
}

/** One triangle that covers the canvas. Each input of floats gets the position from 0 to 1, and then ones. */
function vertexShader(fragment: string): string {
  // The entry point is the last function of the WGSL, and takes its inputs as one structure.
  const structure = /^fn \w+\(\w+: (\w+)\)[^\n]*\{\n(?![^]*^fn )/m.exec(fragment)?.[1];
  const members = fragment.split(`struct ${structure} {`)[1]?.split("}")[0] ?? "";
  const inputs = [...members.matchAll(/(@location.*) \w+: (\w+),/g)];
  const value = (type: string) => {
    const count = Number(/^vec(\d)/.exec(type)?.[1] ?? 1);
    return /^f\d|[fh]$/.test(type) ? `${type}(vec4f(uv, 1, 1).${"xyzw".slice(0, count)})` : `${type}()`;
  };
  return `struct Output {
      @builtin(position) position: vec4f,
      ${inputs.map(([, attributes, type], index) => `${attributes} input${index}: ${type},`).join("\n")}
    }
    @vertex fn main(@builtin(vertex_index) index: u32) -> Output {
      let uv = vec2f(f32(index & 1) * 2, f32(index & 2));
      return Output(vec4f(uv * 2 - 1, 0, 1), ${inputs.map(([, , type]) => value(type)).join(", ")});
    }`;
}

function menuFor(name: string): HTMLSelectElement {
  let menu = menus.get(name);
  if (!menu) {
    menu = element("select", "", ...Object.keys(TEXTURES).map((it) => new Option(it)));
    menu.ariaLabel = name;
    menu.selectedIndex = Number(/\d$/.exec(name)?.[0] ?? 0) % menu.length;
    menus.set(name, menu);
  }
  return menu;
}

/** It throws if the shader needs what the page cannot give. */
export async function makeScene(
  device: GPUDevice,
  format: GPUTextureFormat,
  wgsl: Wgsl,
  reflection: Reflection,
): Promise<Scene> {
  const controls: HTMLElement[] = [];
  const buffers: GPUBuffer[] = [];
  const blocks = [...reflection.resources, ...reflection.push_constants.map((it) => ({ ...it, ...PUSH_CONSTANTS }))];
  const sampler = device.createSampler({
    addressModeU: "repeat",
    addressModeV: "repeat",
    magFilter: "linear",
    minFilter: "linear",
  });

  /** Gives what brings the resource up to date for a frame. */
  const supply = (group: number, entry: BindGroupLayoutEntry): ((frame: Frame) => GPUBindingResource) => {
    if (entry.sampler?.type === "filtering") return () => sampler;
    if (entry.buffer && entry.buffer.minBindingSize <= device.limits.maxUniformBufferBindingSize) {
      const bytes = new DataView(new ArrayBuffer(Math.ceil(entry.buffer.minBindingSize / 16) * 16));
      const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST;
      const buffer = device.createBuffer({ size: bytes.byteLength, usage });
      const members = blocks.find((it) => it.set === group && it.binding === entry.binding)?.members ?? [];
      const fields = fieldsOf(members, controls);
      buffers.push(buffer);
      return (frame) => {
        fill(bytes, fields, frame);
        device.queue.writeBuffer(buffer, 0, bytes);
        return { buffer };
      };
    }
    const { sampleType = "", viewDimension: dimension = "1d", multisampled } = entry.texture ?? {};
    if (!sampleType.endsWith("float") || dimension === "1d" || multisampled) {
      throw new Error(`The page has nothing to bind to “${entry.name}”.`);
    }
    const menu = menuFor(entry.name);
    controls.push(element("div", "", element("span", "", entry.name), menu));
    return () => {
      const key = `${menu.value} ${dimension}`;
      const texture = textures.get(key) ?? makeTexture(device, menu.value, dimension);
      textures.set(key, texture);
      return texture.createView({ dimension });
    };
  };

  const count = (wgsl.groups.at(-1)?.group ?? -1) + 1;
  if (count > device.limits.maxBindGroups) throw new Error(`This device has ${device.limits.maxBindGroups} sets.`);
  const groups = Array.from({ length: count }, (_, group) => {
    const entries = wgsl.groups.find((it) => it.group === group)?.entries ?? [];
    const supplies = entries.map((entry) => ({ binding: entry.binding, update: supply(group, entry) }));
    return { supplies, layout: device.createBindGroupLayout({ entries: entries as GPUBindGroupLayoutEntry[] }) };
  });
  const pipeline = await device.createRenderPipelineAsync({
    layout: device.createPipelineLayout({ bindGroupLayouts: groups.map((it) => it.layout) }),
    vertex: { module: device.createShaderModule({ code: vertexShader(wgsl.code) }) },
    fragment: { module: device.createShaderModule(wgsl), targets: [{ format }] },
  });
  return {
    controls,
    draw(pass, frame) {
      pass.setPipeline(pipeline);
      groups.forEach(({ layout, supplies }, index) => {
        const entries = supplies.map(({ binding, update }) => ({ binding, resource: update(frame) }));
        pass.setBindGroup(index, device.createBindGroup({ layout, entries }));
      });
      pass.draw(3);
    },
    destroy: () => buffers.forEach((buffer) => buffer.destroy()),
  };
}
