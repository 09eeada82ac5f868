// Runs a fragment shader on the canvas, frame after frame.

import type { Reflection, Wgsl } from "glissa";
import { byId } from "../dom";
import { type Scene, makeScene } from "./scene";
import type { Frame } from "./uniforms";

const canvas = byId<HTMLCanvasElement>("canvas");
const pause = byId<HTMLInputElement>("pause");
const frame: Frame = { time: 0, delta: 1 / 60, count: 0, size: [canvas.width, canvas.height], pointer: [0, 0, 0, 0] };

/** The device is asked for when the first picture is. */
let connection: Promise<GPUDevice | undefined> | undefined;
let scene: Scene | undefined;
/** Counts the requests, so that a pipeline which is slow to compile cannot replace a later one. */
let requests = 0;

async function connect(): Promise<GPUDevice | undefined> {
  const adapter = await navigator.gpu?.requestAdapter();
  const context = adapter && canvas.getContext("webgpu");
  if (!adapter || !context) return undefined;
  const optional = ["shader-f16", "subgroups", "primitive-index"] as GPUFeatureName[];
  const device = await adapter.requestDevice({ requiredFeatures: optional.filter((it) => adapter.features.has(it)) });
  // Firefox can crash when it shows a canvas of another format.
  context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
  let isLost = false;
  void device.lost.then(() => {
    isLost = true;
    explain("The GPU stopped, perhaps because the shader ran too long. Reload the page to draw again.");
  });
  let last = performance.now();
  const draw = async (now: number) => {
    if (scene && canvas.offsetParent) {
      const encoder = device.createCommandEncoder();
      const view = context.getCurrentTexture().createView();
      const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] });
      scene.draw(pass, frame);
      pass.end();
      device.queue.submit([encoder.finish()]);
      if (!pause.checked && now > last) {
        frame.delta = (now - last) / 1000;
        frame.time += frame.delta;
        frame.count++;
      }
      // A slow shader must not pile up frames, or typing would lag.
      await device.queue.onSubmittedWorkDone();
    }
    last = now;
    if (!isLost) requestAnimationFrame(draw);
  };
  requestAnimationFrame(draw);
  return device;
}

function replaceScene(next: Scene | undefined, words: string): void {
  scene?.destroy();
  scene = next;
  byId("stage-view").hidden = !next;
  byId("no-picture").textContent = words;
  const controls = next?.controls ?? [];
  const shown = byId("uniforms").children;
  // Putting a control back would take the focus from it.
  if (shown.length !== controls.length || controls.some((it, index) => it !== shown[index])) {
    byId("uniforms").replaceChildren(...controls);
  }
}

/** Shows why there is no picture. */
export function explain(words: string): void {
  requests++;
  replaceScene(undefined, words);
}

export async function paint(wgsl: Wgsl, reflection: Reflection): Promise<void> {
  const request = ++requests;
  try {
    const device = await (connection ??= connect());
    if (!device) throw new Error("This browser has no WebGPU, so it cannot draw. The other views still work.");
    const made = await makeScene(device, navigator.gpu.getPreferredCanvasFormat(), wgsl, reflection);
    if (request === requests) replaceScene(made, "");
    else made.destroy();
  } catch (error) {
    if (request === requests) explain(error instanceof Error ? error.message : String(error));
  }
}

function follow(event: PointerEvent): void {
  const { left, bottom, width } = canvas.getBoundingClientRect();
  const place = [event.clientX - left, bottom - event.clientY].map((it) => (it * canvas.width) / width);
  if (event.type === "pointerdown") {
    canvas.setPointerCapture(event.pointerId);
    frame.pointer = [...place, ...place];
  } else if (canvas.hasPointerCapture(event.pointerId)) {
    const pressed = frame.pointer.slice(2).map((it) => (event.type === "pointerup" ? -1 : 1) * Math.abs(it));
    frame.pointer = [...place, ...pressed];
  }
}

canvas.onpointerdown = canvas.onpointermove = canvas.onpointerup = follow;
byId("restart").onclick = () => Object.assign(frame, { time: 0, count: 0 });
