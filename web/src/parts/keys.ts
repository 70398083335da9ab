// Keys that act anywhere on a page, unless a person is typing.

import { useEffectEvent, useLayoutEffect } from "react";

export function useKeys(actions: Record<string, () => void>) {
  const press = useEffectEvent((event: KeyboardEvent) => {
    const [target] = event.composedPath();
    const typing =
      target instanceof HTMLElement && (target.isContentEditable || target.matches("input, select, textarea"));
    // A dialog has the keys to itself.
    if (document.querySelector("dialog[open]")) return;
    if (typing && event.key === "Escape" && !event.defaultPrevented) {
      // A search box would empty itself.
      event.preventDefault();
      target.blur();
    }
    const action = actions[event.key];
    if (!action || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
  useLayoutEffect(() => {
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}
