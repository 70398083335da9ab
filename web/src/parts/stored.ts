// State that outlives the page, and is the same in each of its tabs.

import { useSyncExternalStore } from "react";

/** It also serves a browser that refuses to store anything. */
const unsaved = new Map<string, string>();

export function stored(key: string): string | null {
  try {
    return unsaved.get(key) ?? localStorage.getItem(`picket.v1.${key}`);
  } catch {
    return null;
  }
}

export function store(key: string, value: string) {
  try {
    localStorage.setItem(`picket.v1.${key}`, value);
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
  dispatchEvent(new Event("storage"));
}

function subscribe(notify: () => void) {
  addEventListener("storage", notify);
  return () => removeEventListener("storage", notify);
}

export const useStored = (key: string) => useSyncExternalStore(subscribe, () => stored(key));
