// A rule as it is being edited; start at `useDraft`.
//
// An edit that is not saved outlives its page and a login, and the browser asks before it closes on one. It is
// not stored, since whoever uses the browser next could read it.

import { useEffect, useRef, useState } from "react";
import { usePolled } from "../../parts/loading";
import type { Mode, Rule } from "../../wire/server";
import { call } from "../api";
import { EXAMPLE, modeAfter, withMode } from "./source";

export interface Draft {
  yaml: string;
  tests: string;
  mode: Mode;
  group_ids: string[];
  /** That of the rule which it was made from. */
  revision?: number;
}

export const BLANK: Draft = { yaml: EXAMPLE, tests: "", mode: "monitor", group_ids: [] };

const TYPING_MS = 350;

/** By the rule's id, which is empty for a new one. */
const unsaved = new Map<string, Draft>();
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());

const content = ({ yaml, tests, mode, group_ids }: Draft) => JSON.stringify([yaml, tests, mode, group_ids.toSorted()]);

/** Until it is edited, it is the rule as the server has it. */
export function useDraft(rule: Rule | undefined) {
  const key = rule?.id ?? "";
  const saved: Draft = rule ?? BLANK;
  const [edited, setEdited] = useState(() => unsaved.get(key));
  /** Whether it was in Ask when it last stopped actions, which a cut and a paste must not change. */
  const asks = useRef(false);
  const replace = (draft?: Draft) => {
    const kept = draft && content(draft) !== content(saved) ? draft : undefined;
    if (kept) unsaved.set(key, kept);
    else unsaved.delete(key);
    setEdited(kept);
  };
  /** Keeps the mode and the text in step. It may be called after a wait, so it starts from the latest edit. */
  const change = (changes: Partial<Draft>) => {
    const old = unsaved.get(key) ?? saved;
    asks.current = old.mode === "ask" || (old.mode !== "enforce" && asks.current);
    const next = { ...old, ...changes };
    if (changes.mode) next.yaml = withMode(next.yaml, changes.mode);
    else if (changes.yaml !== undefined) next.mode = modeAfter(old.yaml, next.yaml, old.mode, asks.current);
    replace(next);
  };
  /** What was typed while a save was on its way stays, as an edit of what was saved. */
  const settle = (sent: Draft, { id, revision }: Rule) => {
    const latest = unsaved.get(key);
    replace();
    if (!latest || content(latest) === content(sent)) return;
    unsaved.set(id, { ...latest, revision });
    setEdited(unsaved.get(key));
  };
  return { draft: edited ?? saved, isEdited: Boolean(edited), change, settle, discard: () => replace() };
}

/** What the compiler says of the draft, once typing has paused. It is stale until then. */
export function useValidation({ yaml, tests }: Draft, wanted: boolean) {
  const [rested, setRested] = useState({ yaml, tests });
  useEffect(() => {
    const timer = setTimeout(() => setRested({ yaml, tests }), TYPING_MS);
    return () => clearTimeout(timer);
  }, [yaml, tests]);
  const ask = async (signal: AbortSignal) => ({
    ...(await call("POST /rules/validate", rested, { signal })),
    of: rested,
  });
  const { data, failure } = usePolled(wanted ? "draft" : undefined, ask, undefined, JSON.stringify(rested));
  return {
    validation: failure ? undefined : data,
    failure,
    isStale: data?.of.yaml !== yaml || data.of.tests !== tests,
  };
}
