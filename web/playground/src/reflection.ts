// The shader's interface, as pictures and tables.

import type { Reflection, Variable } from "glissa";
import { element } from "./dom";
import { drawBlock } from "./layout";

function table(title: string, headings: string[], rows: unknown[][]): HTMLElement[] {
  const row = (tag: "th" | "td", cells: unknown[]) =>
    element("tr", "", ...cells.map((it) => element(tag, "", String(it ?? "–"))));
  if (rows.length === 0) return [];
  return [element("h3", "", title), element("table", "", row("th", headings), ...rows.map((it) => row("td", it)))];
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
    ...[...resources, ...push_constants].filter((it) => it.members.length > 0).map(drawBlock),
    ...table(
      "Resources",
      ["Set", "Binding", "Name", "Kind"],
      resources.map((it) => [it.set, it.binding, it.name, it.kind]),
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
