// Keeps the user's work in the address bar and in the browser's history.
//
// Browsers limit how often the address may change, so it follows the text only after a pause. Until then, the tab's
// storage holds a draft, with the address that it is newer than.

import { type Settings, fromFields, fromFragment, toFields, toFragment } from "./settings";

const DRAFT = "draft";

/** Counts the changes of the address, so that one which is slow to pack cannot overwrite a later one. */
let changes = 0;

export function saveDraft(settings: Settings): void {
  try {
    sessionStorage.setItem(DRAFT, `${location.hash}\n${toFields(settings)}`);
  } catch {
    // The storage is full or forbidden. The address will still get the text.
  }
}

function draft(): Settings | undefined {
  try {
    const [fragment, fields] = sessionStorage.getItem(DRAFT)?.split("\n") ?? [];
    return fragment === location.hash ? fromFields(fields) : undefined;
  } catch {
    return undefined;
  }
}

/** `current` is asked again afterwards, since the user may have typed on. */
export async function saveAddress(current: () => Settings): Promise<void> {
  const change = ++changes;
  const before = location.hash;
  const fragment = await toFragment(current());
  if (change !== changes || location.hash !== before) return;
  history.replaceState(null, "", fragment);
  saveDraft(current());
}

/** Starts an entry of the history for `next`, so that Back leads to what is there now. */
export async function keepForBack(current: () => Settings, next: Settings): Promise<void> {
  const fragment = await toFragment(next);
  await saveAddress(current);
  history.pushState(null, "", fragment);
}

/** What the address stands for. A draft counts only on a reload: a link that is opened again shows what it holds. */
export async function restore(isStart: boolean): Promise<Settings | undefined> {
  const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return (isStart && visit?.type !== "navigate" ? draft() : undefined) ?? fromFragment(location.hash);
}
