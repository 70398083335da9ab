// What the tabs share: their advice when empty, and links to each other.

import { Radar } from "lucide-react";
import { Command, Empty } from "../parts/basics";
import { link } from "../parts/route";
import type { Step } from "../wire/watch";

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
