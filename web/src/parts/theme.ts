// Dark or light: the system's, until a person chooses.

import { useLayoutEffect } from "react";
import { store, stored, useStored } from "./stored";

/** Applies the choice. */
export function useTheme() {
  const chosen = useStored("theme");
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = chosen ?? "";
  }, [chosen]);
}

export function switchTheme() {
  const chosen = stored("theme");
  const dark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  store("theme", dark ? "light" : "dark");
}
