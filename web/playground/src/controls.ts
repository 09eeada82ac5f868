// The menus, boxes and fields that hold the settings.

import { byId, element } from "./dom";
import { CHOICES, SWITCHES, type Settings, choices, switches } from "./settings";

type Chosen = Omit<Settings, "source">;

const input = (id: string) => byId<HTMLInputElement>(id);

export function addControls(onChange: () => void): void {
  for (const key of choices) byId(key).append(...CHOICES[key].map((value) => new Option(value)));
  for (const id of switches) {
    const box = Object.assign(element("input", ""), { type: "checkbox", id });
    byId("options").append(element("label", "", box, ` ${SWITCHES[id]}`));
  }
  for (const key of [...choices, ...switches, "macros"]) byId(key).oninput = onChange;
}

export function readControls(): Chosen {
  const values = [...choices, "macros"].map((key) => [key, input(key).value]);
  return Object.fromEntries([...values, ...switches.map((key) => [key, input(key).checked])]) as Chosen;
}

export function setControls(chosen: Partial<Chosen>): void {
  for (const [key, value] of Object.entries(chosen)) {
    if (typeof value === "boolean") input(key).checked = value;
    else input(key).value = value;
  }
}

/** The settings that follow a help such as "compile with `autoLocations: true`", and the page's words for them. */
export function settingsFor(help: string): { words: string; chosen: Partial<Chosen> } | undefined {
  const [, key, value] = /^(?:or )?compile with `(\w+): "?([\w.]+)"?`$/.exec(help) ?? [];
  const box = switches.find((it) => it === key);
  if (box) return { words: `turn on “${SWITCHES[box]}”`, chosen: { [box]: true } };
  // The first version of Vulkan that takes each version of SPIR-V.
  const minor = key === "spirv" ? [0, 1, 1, 1, 2, 2, 3][Number(value.slice(2))] : undefined;
  const target = CHOICES.target.find((it) => it === (key === "target" ? value : `vulkan1.${minor}`));
  return target && { words: `choose the target ${target}`, chosen: { target } };
}
