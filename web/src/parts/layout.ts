// Where a graph's nodes and labels go.
//
// Forces, and not layers: hundreds of hosts in one layer make a column that no screen can show.

import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export type Places = Map<string, Point>;

/** The same graph gives the same places. Nodes stay where they were before, if most were there. */
export function layOut(ids: string[], pairs: { from: string; to: string }[], before: Places): Places {
  const grows = ids.filter((id) => before.has(id)).length > ids.length * 0.7;
  const kept: Places = grows ? before : new Map();
  const degree = new Map<string, number>();
  const beside: Places = new Map();
  for (const { from, to } of pairs) {
    for (const [end, other] of [
      [from, to],
      [to, from],
    ] as const) {
      degree.set(end, (degree.get(end) ?? 0) + 1);
      const place = kept.get(other);
      if (place) beside.set(end, place);
    }
  }
  const nodes = ids.map((id) => {
    const place = kept.get(id);
    // The simulation places a node whose position is not a number.
    return { id, x: NaN, y: NaN, ...beside.get(id), fx: place?.x, fy: place?.y };
  });
  // A hub's ring grows to have room for its leaves.
  const reach = (id: string) => Math.sqrt(degree.get(id) ?? 1);
  const links = pairs.map(({ from, to }) => ({
    source: from,
    target: to,
    length: 40 + 20 * (reach(from) + reach(to)),
  }));
  const ticks = Math.round(Math.max(40, Math.min(300, 60_000 / ids.length)));
  type Placed = (typeof nodes)[number];
  forceSimulation(nodes)
    .stop()
    .alphaDecay(1 - 0.001 ** (1 / ticks))
    .force(
      "links",
      forceLink<Placed, (typeof links)[number]>(links)
        .id((it) => it.id)
        .distance((it) => it.length),
    )
    .force("charge", forceManyBody().strength(-520))
    .force("room", forceCollide(42))
    // Screens are wider than they are tall.
    .force("x", forceX().strength(0.025))
    .force("y", forceY().strength(0.09))
    .tick(ticks);
  return new Map(nodes.map(({ id, x, y }) => [id, { x, y }]));
}

export function bounds(points: Point[]): Box {
  const [xs, ys] = [points.map((it) => it.x), points.map((it) => it.y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

const CELL = 3;

/** The parts of a screen that are in use, so that no label covers anything. */
export class Room {
  private taken = new Set<number>();

  constructor(
    private width: number,
    private height: number,
  ) {}

  isFree(box: Box): boolean {
    const isInside = box.x >= 0 && box.y >= 0 && box.x + box.width <= this.width && box.y + box.height <= this.height;
    return isInside && !cells(box).some((cell) => this.taken.has(cell));
  }

  take(box: Box) {
    for (const cell of cells(box)) this.taken.add(cell);
  }
}

function cells({ x, y, width, height }: Box): number[] {
  const all = [];
  for (let column = Math.round(x / CELL); column < Math.round((x + width) / CELL); column++) {
    for (let row = Math.round(y / CELL); row < Math.round((y + height) / CELL); row++) all.push(column * 2 ** 20 + row);
  }
  return all;
}
