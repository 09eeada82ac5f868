// Fills a shader's blocks: the time and the pointer by their names, and the rest from controls.

import type { Member } from "glissa";
import { element } from "../dom";
import { TEXTURE_SIZE } from "./textures";

/** What changes from one frame to the next. The pointer is as on Shadertoy: where it is, and where it was pressed. */
export interface Frame {
  time: number;
  delta: number;
  count: number;
  size: number[];
  pointer: number[];
}

/** No more values than this are set, however large the blocks are. */
const MOST_FIELDS = 256;

function date(): number[] {
  const now = new Date();
  const seconds = (now.getTime() - new Date(now).setHours(0, 0, 0, 0)) / 1000;
  return [now.getFullYear(), now.getMonth(), now.getDate(), seconds];
}

/** By the name in lower case, without a prefix `i`, `u` or `u_`. */
const AUTOMATIC = new Map<string, (frame: Frame) => number[]>([
  ["time", (frame) => [frame.time]],
  ["timedelta", (frame) => [frame.delta]],
  ["frame", (frame) => [frame.count]],
  ["framerate", (frame) => [1 / frame.delta]],
  ["resolution", (frame) => [...frame.size, 1]],
  ["mouse", (frame) => frame.pointer],
  ["pointer", (frame) => frame.pointer],
  ["date", date],
  ["samplerate", () => [44100]],
  ["channeltime", (frame) => [frame.time]],
  ["channelresolution", () => [TEXTURE_SIZE, TEXTURE_SIZE, 1]],
]);

/** A scalar, a vector or a vector of a matrix. */
export interface Field {
  offset: number;
  count: number;
  isFloat: boolean;
  value(frame: Frame): number[];
}

/** The controls outlive a compile, so that an edit does not reset them. They are known by name and type. */
const controls = new Map<string, { row: HTMLElement; inputs: HTMLInputElement[] }>();

function control(name: string, type: string, count: number, isFloat: boolean) {
  const key = `${type} ${name}`;
  const input = (lane: number) => {
    const ariaLabel = count === 1 ? name : `${name}.${"xyzw"[lane]}`;
    return Object.assign(element("input", ""), {
      type: "number",
      step: isFloat ? "0.05" : "1",
      value: isFloat ? "0.5" : "1",
      ariaLabel,
    });
  };
  let known = controls.get(key);
  if (!known) {
    const inputs = Array.from({ length: count }, (_, lane) => input(lane));
    known = { row: element("div", "", element("span", "", name), ...inputs), inputs };
    controls.set(key, known);
  }
  return known;
}

function* fields(member: Member, offset: number, name: string, rows: HTMLElement[], dimension = 0): Generator<Field> {
  const stride = member.array_strides.at(dimension);
  if (stride !== undefined) {
    const span = dimension === 0 ? member.size : member.array_strides[dimension - 1];
    for (let index = 0; index * stride < span; index++) {
      yield* fields(member, offset + index * stride, `${name}[${index}]`, rows, dimension + 1);
    }
    return;
  }
  for (const inner of member.members) yield* fields(inner, offset + inner.offset, `${name}.${inner.name}`, rows);
  const [, kind, first, second] = /^(float|u?int|bool|[iub]?vec|mat)(\d?)(?:x(\d))?(?:\[|$)/.exec(member.type) ?? [];
  if (kind === undefined) return;
  const isFloat = ["float", "vec", "mat"].includes(kind);
  if (kind === "mat") {
    const shape = [Number(first), Number(second ?? first)];
    const [vectors, count] = member.row_major ? shape.reverse() : shape;
    for (let index = 0; index < vectors; index++) {
      const identity = [0, 1, 2, 3].map((lane) => Number(lane === index));
      yield { offset: offset + index * (member.matrix_stride ?? 0), count, isFloat, value: () => identity };
    }
    return;
  }
  const count = Number(first || 1);
  const automatic = AUTOMATIC.get(member.name.replace(/^(u_|[iu](?=[A-Z]))/, "").toLowerCase());
  if (automatic) {
    yield { offset, count, isFloat, value: automatic };
    return;
  }
  const { row, inputs } = control(name, member.type, count, isFloat);
  rows.push(row);
  yield { offset, count, isFloat, value: () => inputs.map((input) => input.valueAsNumber || 0) };
}

/** Adds to `rows` the controls that the block needs. */
export function fieldsOf(members: Member[], rows: HTMLElement[]): Field[] {
  const found: Field[] = [];
  for (const member of members) {
    for (const field of fields(member, member.offset, member.name, rows)) {
      if (found.push(field) === MOST_FIELDS) return found;
    }
  }
  return found;
}

export function fill(bytes: DataView, all: Field[], frame: Frame): void {
  for (const { offset, count, isFloat, value } of all) {
    value(frame)
      .slice(0, count)
      .forEach((number, lane) => bytes[isFloat ? "setFloat32" : "setInt32"](offset + lane * 4, number, true));
  }
}
