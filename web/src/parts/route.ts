// Keeps what a page shows in its address, as `#/PAGE?KEY=VALUE`, so that every view is a link.

import { useLayoutEffect, useSyncExternalStore } from "react";

export type Params = Record<string, string | undefined>;

export interface Route {
  page: string;
  params: Params;
  /** Changes some of the parameters, without a step in the browser's history. */
  set: (changes: Params) => void;
}

/** `?KEY=VALUE` for those that have a value. */
export function query(params: Params): string {
  const given = Object.entries(params).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length ? `?${new URLSearchParams(given).toString()}` : "";
}

export const link = (page: string, params: Params = {}) => `#/${page}${query(params)}`;

/** Subscribers hear of it at once, or an input that shows a parameter would lose its caret. */
export function replace(hash: string) {
  history.replaceState(null, "", hash);
  dispatchEvent(new Event("hashchange"));
}

function subscribe(notify: () => void) {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

/** `home` is the page of an address that names none. */
export function useRoute(home: string): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  const [, page = home, search] = /^#\/([^?]+)?(.*)$/.exec(hash) ?? [];
  const params = Object.fromEntries(new URLSearchParams(search));
  return { page, params, set: (changes) => replace(link(page, { ...params, ...changes })) };
}

/** Puts the first of a list into the address, so that it stays chosen when a newer one comes. */
export function useFirstChoice({ params, set }: Route, first: string | undefined) {
  // Any later, and it could undo a search that has been typed meanwhile.
  useLayoutEffect(() => {
    if (!params.id && first) set({ id: first });
  });
}
