// Draws a behaviour graph, to pan, zoom and pick from.
//
// Zooming spreads the nodes and leaves their text its size. A label shows when there is room for it,
// those that matter most first.

import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity, type ZoomTransform } from "d3-zoom";
import { Maximize, Minus, Plus } from "lucide-react";
import { type KeyboardEvent, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import type { Edge, Node } from "../wire/watch";
import { useKeys } from "./keys";
import { bounds, type Box, layOut, type Places, type Point, Room } from "./layout";
import { matches, sessionKey, shorten } from "./text";
import { lookOfType, toneOf, verb, verdictRank } from "./vocabulary";
import "./GraphView.css";

interface Props {
  nodes: Node[];
  edges: Edge[];
  selected?: string;
  /** The nodes that have these words stand out. */
  query: string;
  onSelect: (id: string | undefined) => void;
}

/** All the edges between two nodes. */
interface Line {
  from: string;
  to: string;
  verbs: string[];
  count: number;
  /** The gravest that a rule gave. */
  verdict: string;
}

interface Spot extends Point {
  node: Node;
  radius: number;
  /** Its lines lead down, so a label above it crosses none. */
  isPeak: boolean;
}

const MARGIN = 70;
/** The height of the controls at the bottom. */
const FOOT = 44;
const LETTER = 6.6;
const ARROWS = new Map<string, [number, number]>([
  ["ArrowLeft", [1, 0]],
  ["ArrowRight", [-1, 0]],
  ["ArrowUp", [0, 1]],
  ["ArrowDown", [0, -1]],
]);

export function GraphView({ nodes, edges, selected, query, onSelect }: Props) {
  const lines = useMemo(() => linesOf(edges), [edges]);
  const places = usePlaces(nodes, lines);
  const { canvas, size, view, fit, scale, pan } = useView(places);
  const [hovered, setHovered] = useState<string>();
  useKeys({ "+": () => scale(1.4), "=": () => scale(1.4), "-": () => scale(1 / 1.4), "0": fit });

  const spots = new Map<string, Spot>();
  for (const node of nodes) {
    const { x, y } = places.get(node.id) ?? { x: 0, y: 0 };
    const radius = (node.type === "Session" ? 21 : 15) * Math.max(0.3, Math.min(1, view.k * 1.2));
    spots.set(node.id, { node, radius, x: view.applyX(x), y: view.applyY(y), isPeak: true });
  }
  for (const line of lines) {
    const [from, to] = [spots.get(line.from), spots.get(line.to)];
    if (from && to) (from.y > to.y ? from : to).isPeak = false;
  }
  const centre = [hovered, selected].find((id) => id && spots.has(id));
  const touches = (line: Line) => line.from === centre || line.to === centre;
  const found = query.trim() ? nodes.filter((it) => matches(query, it.label, it.id)).map((it) => it.id) : undefined;
  const wanted = centre ? [centre, ...lines.filter(touches).flatMap((it) => [it.from, it.to])] : found;
  const lit = wanted && new Set(wanted);
  const flagged = new Set(lines.filter((it) => it.verdict).flatMap((it) => [it.from, it.to]));
  const isMajor = ({ node }: Spot) => node.id === centre || node.type === "Session" || flagged.has(node.id);
  const inSight = [...spots.values()].filter(
    ({ x, y }) => x > -30 && y > -30 && x < size.width + 30 && y < size.height + 30,
  );
  const bright = inSight.filter((it) => !lit || lit.has(it.node.id));
  const room = new Room(size.width, size.height - FOOT);
  const labels = placeLabels(
    bright.filter(isMajor),
    bright.filter((it) => !isMajor(it)),
    room,
  );

  const steer = (event: KeyboardEvent) => {
    const way = ARROWS.get(event.key);
    if (way) pan(way[0] * 60, way[1] * 60);
    if (way) event.preventDefault();
    if (event.key === "Escape") onSelect(undefined);
  };
  return (
    <div className="graph">
      <svg
        ref={canvas}
        tabIndex={0}
        role="group"
        aria-label="Behaviour graph"
        onKeyDown={steer}
        onClick={(event) => event.target === event.currentTarget && onSelect(undefined)}
      >
        {lines.map((line, index) => {
          const [from, to] = [spots.get(line.from), spots.get(line.to)];
          const state = touches(line) ? "lit" : lit ? "dim" : "";
          return from && to && <Arrow key={index} line={line} from={from} to={to} state={state} />;
        })}
        {inSight.map(({ node, x, y, radius }) => {
          const { Icon, tone, name } = lookOfType(node.type);
          return (
            <g
              key={node.id}
              className={`node ${tone} ${lit && !lit.has(node.id) ? "dim" : ""}`}
              transform={`translate(${x} ${y})`}
              role="button"
              tabIndex={0}
              aria-label={`${name} ${node.label}`}
              aria-pressed={node.id === selected}
              onClick={() => onSelect(node.id)}
              onKeyDown={(event) => ["Enter", " "].includes(event.key) && onSelect(node.id)}
              onPointerEnter={() => setHovered(node.id)}
              onPointerLeave={() => setHovered(undefined)}
            >
              <circle r={radius} />
              {radius > 7 && <Icon x={-radius * 0.55} y={-radius * 0.55} size={radius * 1.1} />}
            </g>
          );
        })}
        {labels.map(({ id, text, box, isMajor }) => (
          <text key={id} className={isMajor ? "major" : ""} x={box.x + box.width / 2} y={box.y + 11}>
            {text}
          </text>
        ))}
        {lines.filter(touches).map((line, index) => {
          const [from, to] = [spots.get(line.from), spots.get(line.to)];
          if (!from || !to) return null;
          const text = shorten(line.verbs.join(", "), 30);
          const box = boxOf(text, (from.x + to.x) / 2, (from.y + to.y) / 2 - 7);
          if (!room.isFree(box)) return null;
          room.take(box);
          return (
            <text key={index} className="verb" x={box.x + box.width / 2} y={box.y + 11}>
              {text}
            </text>
          );
        })}
      </svg>
      {found && (
        <span className="found" role="status">
          {found.length} of {nodes.length} match
        </span>
      )}
      <div className="zoom">
        <button aria-label="Zoom in" title="Zoom in (+)" onClick={() => scale(1.4)}>
          <Plus />
        </button>
        <button aria-label="Zoom out" title="Zoom out (-)" onClick={() => scale(1 / 1.4)}>
          <Minus />
        </button>
        <button aria-label="Fit" title="Fit (0)" onClick={fit}>
          <Maximize />
        </button>
      </div>
    </div>
  );
}

function Arrow({ line, from, to, state }: { line: Line; from: Spot; to: Spot; state: string }) {
  const end = Math.hypot(to.x - from.x, to.y - from.y) - to.radius - 2;
  const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  const head = to.radius * 0.22;
  return (
    <path
      className={`line ${state} ${line.verdict && `flagged ${toneOf(line.verdict)}`}`}
      transform={`translate(${from.x} ${from.y}) rotate(${degrees})`}
      strokeWidth={Math.min(3, 1 + Math.log10(line.count || 1) / 2 + (line.verdict ? 0.8 : 0))}
      d={`M${from.radius} 0H${end}m${-head * 1.5} ${-head}L${end} 0l${-head * 1.5} ${head}`}
    />
  );
}

/** A call and its result are one line, which points away from the session. */
function linesOf(edges: Edge[]): Line[] {
  const lines = new Map<string, Line>();
  const isReply = (edge: Edge) => Number(/_(RESULT|RESPONSE)$/.test(edge.kind));
  for (const edge of edges.toSorted((a, b) => isReply(a) - isReply(b))) {
    const key = [edge.from, edge.to].sort().join("\n");
    const line = lines.get(key) ?? { from: edge.from, to: edge.to, verbs: [], count: 0, verdict: "" };
    if (edge.from === line.from) line.verbs.push(verb(edge.kind));
    line.count += edge.count;
    if (edge.risk && verdictRank(edge.risk.action) > Math.max(0, verdictRank(line.verdict)))
      line.verdict = edge.risk.action;
    lines.set(key, line);
  }
  return [...lines.values()];
}

function boxOf(text: string, middle: number, top: number): Box {
  const width = text.length * LETTER + 4;
  return { x: middle - width / 2, y: top, width, height: 15 };
}

/** Each goes beside its node, or is left out. A major one may cover a minor node. */
function placeLabels(major: Spot[], minor: Spot[], room: Room) {
  return [major, minor].flatMap((spots) => {
    for (const { x, y, radius } of spots)
      room.take({ x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius });
    return spots.flatMap(({ node, x, y, radius, isPeak }) => {
      const text = shorten(node.label, 30) + (node.type === "Session" ? ` · ${sessionKey(node.id)}` : "");
      const aside = radius + boxOf(text, 0, 0).width / 2 + 3;
      const [below, above] = [boxOf(text, x, y + radius + 3), boxOf(text, x, y - radius - 18)];
      const choices = [
        ...(isPeak ? [above, below] : [below, above]),
        boxOf(text, x + aside, y - 7),
        boxOf(text, x - aside, y - 7),
      ];
      const box = choices.find((it) => room.isFree(it));
      if (!box) return [];
      room.take(box);
      return [{ id: node.id, text, box, isMajor: spots === major }];
    });
  });
}

/** The layout is redone only when a node comes or goes. */
function usePlaces(nodes: Node[], lines: Line[]): Places {
  const ids = nodes.map((it) => it.id).sort();
  const [places, setPlaces] = useState(() => layOut(ids, lines, new Map()));
  if (ids.length !== places.size || ids.some((id) => !places.has(id))) setPlaces(layOut(ids, lines, places));
  return places;
}

/** The view fits the whole graph until a person moves it. */
function useView(places: Places) {
  const canvas = useRef<SVGSVGElement>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  const [view, setView] = useState(zoomIdentity);
  const [moved, setMoved] = useState(false);
  const [zoomer] = useState(() =>
    zoom<SVGSVGElement, unknown>()
      .scaleExtent([0.03, 5])
      .clickDistance(4)
      .on("zoom", (event: D3ZoomEvent<SVGSVGElement, unknown>) => {
        setView(event.transform);
        if (event.sourceEvent) setMoved(true);
      }),
  );
  useEffect(() => {
    const svg = canvas.current;
    if (!svg) return;
    select(svg).call(zoomer);
    const observer = new ResizeObserver(() => setSize({ width: svg.clientWidth, height: svg.clientHeight }));
    observer.observe(svg);
    return () => observer.disconnect();
  }, [zoomer]);
  const show = useEffectEvent(
    (transform: ZoomTransform) => canvas.current && zoomer.transform(select(canvas.current), transform),
  );
  useEffect(() => {
    if (moved || !size.width || !places.size) return;
    const { x, y, width, height } = bounds([...places.values()]);
    const k = Math.max(0.03, Math.min(1.5, (size.width - 3 * MARGIN) / width, (size.height - 2 * MARGIN) / height));
    show(
      zoomIdentity
        .translate(size.width / 2, size.height / 2)
        .scale(k)
        .translate(-x - width / 2, -y - height / 2),
    );
  }, [moved, size, places]);
  const scale = (by: number) => {
    setMoved(true);
    if (canvas.current) zoomer.scaleBy(select(canvas.current), by);
  };
  const pan = (x: number, y: number) => {
    setMoved(true);
    if (canvas.current) zoomer.translateBy(select(canvas.current), x / view.k, y / view.k);
  };
  return { canvas, size, view, scale, pan, fit: () => setMoved(false) };
}
