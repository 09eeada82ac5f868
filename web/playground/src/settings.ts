// What the user has chosen, and the link that holds it.

import type { Goal, Stage, Target } from "glissa";

export interface Settings {
  source: string;
  stage: Stage;
  target: Target;
  optimize: Goal;
}

export type Choice = "stage" | "target" | "optimize";

/** The first of each is the default. */
export const CHOICES: { [K in Choice]: Settings[K][] } = {
  stage: "frag vert comp tesc tese geom task mesh rgen rint rahit rchit rmiss rcall".split(" ") as Stage[],
  target: ["vulkan1.3", "vulkan1.4", "vulkan1.2", "vulkan1.1", "vulkan1.0", "opengl"],
  optimize: ["none", "speed", "size"],
};

/** A browser does not send the fragment to the server. */
export function toFragment(settings: Settings): string {
  return `#${new URLSearchParams({ ...settings })}`;
}

export function fromFragment(fragment: string): Settings | undefined {
  const fields = new URLSearchParams(fragment.slice(1));
  const source = fields.get("source");
  const pick = <K extends Choice>(key: K) => CHOICES[key].find((it) => it === fields.get(key)) ?? CHOICES[key][0];
  return source === null
    ? undefined
    : { source, stage: pick("stage"), target: pick("target"), optimize: pick("optimize") };
}
