// A block's bytes as a picture, sixteen to a row, with its padding.

import type { Member, Resource } from "glissa";
import { element } from "./dom";

const ROW = 16;
const MOST_BYTES = 1024;

/** Bytes that hold one scalar, vector, or vector of a matrix. Padding has no hue. */
interface Run {
  start: number;
  end: number;
  name: string;
  hue?: number;
}

/** The vectors that a type is stored as: how many, and the bytes of each. What is not a number is a reference. */
function shape(type: string, rowMajor: boolean): { count: number; bytes: number } {
  // As in `f16vec3`, `fe5m2vec2` or `dmat2x3`: the prefix, `vec` or `mat`, and the sizes.
  const vector = /^([a-z]??(?:e\dm\d|f?\d+)?)(vec|mat)(\d)(?:x(\d))?$/.exec(type.replace(/^bf16/, "f16"));
  const scalar = vector?.[1] ?? /^(?:bool|double|u?int|b?float)(?:(?:e\dm\d|\d+)_t)?$/.exec(type)?.[0];
  if (scalar === undefined) return { count: 1, bytes: 8 };
  const bits = /e\dm\d/.test(scalar) ? 8 : scalar.startsWith("d") ? 64 : Number(/\d+/.exec(scalar)?.[0] ?? 32);
  if (!vector) return { count: 1, bytes: bits / 8 };
  const [columns, rows] = vector[2] === "vec" ? [1, +vector[3]] : [+vector[3], +(vector[4] ?? vector[3])];
  const [count, length] = rowMajor && columns > 1 ? [rows, columns] : [columns, rows];
  return { count, bytes: (length * bits) / 8 };
}

/** In the order of their offsets, up to `MOST_BYTES`. A run-time array shows two elements. */
function* runs(member: Member, start: number, name: string, dimension = 0): Generator<Run> {
  const stride = member.array_strides.at(dimension);
  if (stride !== undefined) {
    const span = dimension === 0 ? member.size || 2 * stride : member.array_strides[dimension - 1];
    for (let index = 0; index * stride < span && start + index * stride < MOST_BYTES; index++) {
      yield* runs(member, start + index * stride, `${name}[${index}]`, dimension + 1);
    }
  } else if (member.members.length > 0) {
    for (const inner of member.members) yield* runs(inner, start + inner.offset, `${name}.${inner.name}`);
  } else {
    const { count, bytes } = shape(member.type.replace(/\[.*/, ""), member.row_major);
    for (let index = 0; index < count; index++) {
      const at = start + index * (member.matrix_stride ?? 0);
      yield {
        start: at,
        end: at + bytes,
        name: count === 1 ? name : `${name} ${member.row_major ? "row" : "column"} ${index}`,
      };
    }
  }
}

function withPadding(data: Run[], size: number): Run[] {
  const all: Run[] = [];
  let end = 0;
  for (const run of [...data.toSorted((a, b) => a.start - b.start), { start: size, end: size, name: "" }]) {
    if (run.start > end) all.push({ start: end, end: run.start, name: "padding" });
    all.push(run);
    end = Math.max(end, run.end);
  }
  return all;
}

/** A cell for each row that `run` touches. */
function* cells({ start, end, name, hue }: Run): Generator<HTMLElement> {
  for (let at = start; at < Math.min(end, MOST_BYTES); at += ROW - (at % ROW)) {
    if (at % ROW === 0) yield element("span", "offset", String(at));
    // A long name wraps, at a dot or a bracket where it can.
    const parts = name.split(/(?=[.[])/).flatMap((part) => [part, element("wbr", "")]);
    const cell = element("span", hue === undefined ? "padding" : "data", ...parts);
    cell.title = `${name}: ${end - start} bytes at ${start}`;
    cell.style.gridColumn = `${(at % ROW) + 2} / span ${Math.min(end - at, ROW - (at % ROW))}`;
    cell.style.setProperty("--hue", String(hue ?? 0));
    yield cell;
  }
}

export function drawBlock({ type, members, size }: Resource): HTMLElement {
  // Steps of 67 degrees keep the hues of neighbours apart.
  const colored = (it: Member, index: number) =>
    [...runs(it, it.offset, it.name)].map((run) => ({ ...run, hue: 215 + index * 67 }));
  const all = withPadding(members.flatMap(colored), size);
  const padding = all.reduce((sum, it) => sum + (it.hue === undefined && it.end <= size ? it.end - it.start : 0), 0);
  const note = size > MOST_BYTES ? `, of which the first ${MOST_BYTES} are drawn` : `, of which ${padding} are padding`;
  const last = members.at(-1);
  const tail = last?.size === 0 ? `, and then a run-time array with a stride of ${last.array_strides[0]}` : "";
  const caption = element(
    "figcaption",
    "",
    element("b", "", type),
    element("small", "", ` ${size} bytes${note}${tail}`),
  );
  return element("figure", "", caption, element("div", "bytes", ...all.flatMap((run) => [...cells(run)])));
}
