// What the wrappers have in common: taking a function's place, and finding a request's row in the table.

import { getter, matches, setPrototypeOf } from "../natives";
import { routeOf, type Route } from "../sites";

const NativeUrl = URL;
const [hostOf, pathOf, hrefOf] = [
  getter(URL.prototype, "hostname"),
  getter(URL.prototype, "pathname"),
  getter(URL.prototype, "href"),
];
const baseOf = getter(Node.prototype, "baseURI");

/** The wrapper keeps the function's name and length, so that scripts that look for it find it. */
export function wrap<T, K extends keyof T>(
  owner: T,
  key: K,
  apply: (native: T[K], self: never, values: never) => unknown,
): void {
  owner[key] = new Proxy(owner[key] as object, bare({ apply }) as object) as T[K];
}

/** Without a prototype, through which a page could add to it or watch it being read. */
export function bare<T extends object>(object: T): T {
  setPrototypeOf(object, null);
  return object;
}

/** The whole address and its row, if a request with this method is held there. */
export function held(address: unknown, verb = "POST"): { url: string; route: Route } | undefined {
  if (matches(/^(GET|HEAD)$/i, verb)) return undefined;
  try {
    const url = new NativeUrl(address as string, baseOf(document));
    const route = routeOf(hostOf(url), pathOf(url));
    return route && bare({ url: hrefOf(url), route });
  } catch {
    // The browser's own function says what is wrong with it.
    return undefined;
  }
}
