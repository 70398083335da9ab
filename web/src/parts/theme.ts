// Dark or light: the system's, until a person chooses.

import { useLayoutEffect } from "react";
import { store, useStored } from "./stored";

/** Applies the choice, and gives the function that changes it. */
export function useTheme(): () => void {
  const chosen = useStored("theme");
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = chosen ?? "";
  }, [chosen]);
  return () => {
    const dark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    store("theme", dark ? "light" : "dark");
  };
}
