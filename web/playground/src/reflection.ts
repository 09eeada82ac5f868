// The shader's interface, as pictures and tables.

import type { Member, Reflection, Resource, Variable } from "glissa";
import { element } from "./dom";
import { drawBlock } from "./layout";

function grid(headings: string[], rows: unknown[][]): HTMLElement {
  const row = (tag: "th" | "td", cells: unknown[]) =>
    element("tr", "", ...cells.map((it) => element(tag, "", String(it ?? "–"))));
  const made = element("table", "", row("th", headings));
  for (const cells of rows) made.append(row("td", cells));
  return made;
}

function table(title: string, headings: string[], rows: unknown[][]): HTMLElement[] {
  return rows.length === 0 ? [] : [element("h3", "", title), grid(headings, rows)];
}

/** A row for each member at any depth. Those in an array are given for its first element. */
function* memberRows(members: Member[], start = 0, prefix = ""): Generator<unknown[]> {
  for (const { name, type, offset, size, array_strides, matrix_stride, row_major, members: inner } of members) {
    const strides = array_strides.map((stride) => `array ${stride}`);
    if (matrix_stride !== null) strides.push(`${row_major ? "row" : "column"} ${matrix_stride}`);
    yield [start + offset, size || "run-time", prefix + name, type, strides.join(", ") || null];
    yield* memberRows(inner, start + offset, `${prefix}${name}${"[0]".repeat(array_strides.length)}.`);
  }
}

function block(resource: Resource): HTMLElement[] {
  return [drawBlock(resource), grid(["Offset", "Size", "Member", "Type", "Stride"], [...memberRows(resource.members)])];
}

function variables(title: string, list: Variable[]): HTMLElement[] {
  return table(
    title,
    ["Location", "Name", "Type"],
    list.map((it) => [it.location, it.name, it.type]),
  );
}

export function describe({ resources, push_constants, specialization_constants, stages }: Reflection): HTMLElement[] {
  const parts = [
    ...[...resources, ...push_constants].filter((it) => it.members.length > 0).flatMap(block),
    ...table(
      "Resources",
      ["Set", "Binding", "Name", "Kind", "Descriptors"],
      resources.map((it) => [it.set, it.binding, it.name, it.kind, it.count ?? `${it.min_count} or more`]),
    ),
    ...table(
      "Specialization constants",
      ["Id", "Name", "Type", "Default"],
      specialization_constants.map((it) => [it.id, it.name, it.type, it.default]),
    ),
    ...stages.flatMap(({ inputs, outputs, workgroup_size }) => [
      ...variables("Inputs", inputs),
      ...variables("Outputs", outputs),
      ...table("Workgroup size", ["x", "y", "z"], workgroup_size ? [workgroup_size] : []),
    ]),
  ];
  return parts.length > 0 ? parts : [element("p", "", "This shader has no resources, inputs or outputs.")];
}
