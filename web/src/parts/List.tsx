// A list of links, of which one is shown beside it. `j` and `k` move through it.

import { type ReactNode, useEffect, useRef } from "react";
import { useKeys } from "./keys";
import { replace } from "./route";

export interface Item {
  id: string;
  href: string;
  content: ReactNode;
  depth?: number;
}

interface Props {
  label: string;
  items: Item[];
  current?: string;
  /** What follows the last. */
  children?: ReactNode;
}

export function List({ label, items, current, children }: Props) {
  const shown = useRef<HTMLAnchorElement>(null);
  useEffect(() => {
    shown.current?.scrollIntoView({ block: "nearest" });
  }, [current]);
  const move = (by: number) => {
    const next = items[items.findIndex((it) => it.id === current) + by];
    if (next) replace(next.href);
  };
  useKeys({ j: () => move(1), k: () => move(-1) });
  return (
    <nav className="list" aria-label={label}>
      {items.map(({ id, href, content, depth = 0 }, index) => (
        <a
          key={index}
          href={href}
          ref={id === current ? shown : null}
          aria-current={id === current}
          style={{ marginLeft: Math.min(depth, 4) * 16 }}
        >
          {content}
        </a>
      ))}
      {children}
    </nav>
  );
}
