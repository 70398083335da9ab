// What the tabs share: their frame, waiting for an answer, and links to each other.

import { Radar } from "lucide-react";
import type { ReactNode } from "react";
import { Command, Empty, Notice } from "../parts/basics";
import { link } from "../parts/route";
import type { Step } from "../wire/watch";
import type { Loaded } from "./api";

export function Toolbar({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <header className="toolbar">
      <h1>{title}</h1>
      {children}
    </header>
  );
}

/** Shows why a request failed, or that its answer is on its way. */
export function Progress({ of: { data, failure } }: { of: Loaded<unknown> }) {
  // The page as a whole says when the server is gone.
  if (failure?.status) return <Notice tone="red">{failure.message}</Notice>;
  return data || failure ? null : <div className="waiting" role="progressbar" aria-label="Loading" />;
}

export function NoActivity({ title }: { title: string }) {
  return (
    <Empty Icon={Radar} title={title}>
      <p>What an agent does shows here within seconds, once Picket’s hooks are installed. To install them, run</p>
      <Command text="picket init" />
    </Empty>
  );
}

export const sessionLink = (id: string, event?: string) => link("sessions", { id, event });

export function stepLink({ from, to, ts }: Step): string | undefined {
  const session = [from, to].find((it) => it.startsWith("session://"));
  return session && sessionLink(session, ts);
}
