// Asks a server, and asks again as time passes; start at `usePolled`.

import { useEffect, useEffectEvent, useState } from "react";

/** Its status is 0 if no answer came. */
export class Failure extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export interface Loaded<Answer> {
  /** The last that came, which stays when a later request fails. */
  data?: Answer;
  failure?: Failure;
}

const RETRY_MS = 4000;

/**
 * Asks now, whenever `epoch` changes, and every `pause` milliseconds while the page is in sight. `question` tells
 * one question from another, and without it nothing is asked.
 */
export function usePolled<Answer>(
  question: string | undefined,
  ask: (signal: AbortSignal) => Promise<Answer>,
  pause: number | undefined,
  epoch: string | number = 0,
): Loaded<Answer> {
  const [last, setLast] = useState<Loaded<Answer> & { question?: string }>({});
  const request = useEffectEvent(ask);
  useEffect(() => {
    if (!question) return;
    const ended = new AbortController();
    let timer: number | undefined;
    const load = async () => {
      const started = performance.now();
      const loaded: Loaded<Answer> = await request(ended.signal).then(
        (data) => ({ data }),
        (failure: Failure) => ({ failure }),
      );
      if (ended.signal.aborted) return;
      setLast((old) => ({ question, data: old.question === question ? old.data : undefined, ...loaded }));
      // A slow question is asked less often, so that an open page never keeps a core busy.
      const rest = loaded.failure?.status === 0 ? RETRY_MS : pause;
      if (rest) wait(rest + 5 * (performance.now() - started));
    };
    const wait = (ms: number) => {
      timer = setTimeout(() => (document.hidden ? wait(500) : void load()), ms);
    };
    void load();
    return () => {
      ended.abort();
      clearTimeout(timer);
    };
  }, [question, pause, epoch]);
  return last.question === question ? last : {};
}
