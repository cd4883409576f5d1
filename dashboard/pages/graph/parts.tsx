/** What both views of the graph draw with. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { GraphNeighbourhood } from "../../../src/operations/graph.js";
import { label } from "../../lib/format.js";
import { setQuery } from "../../lib/router.js";
import { Segments } from "../../ui/controls.js";

export type NodeKind = GraphNeighbourhood["node"]["kind"];

/** Each kind has a shape as well as a colour. They are drawn about the origin. */
const SHAPES: Record<NodeKind, string> = {
  domain: "M0-6.5l5.6 3.25v6.5L0 6.5l-5.6-3.25v-6.5z",
  server: "M-5-5H5V5H-5z",
  agent: "M0-6.5L6.5 0 0 6.5-6.5 0z",
  tool: "M0-5a5 5 0 1 0 0 10A5 5 0 0 0 0-5z",
  capability: "M0-5.5L6 5H-6z",
  permission: "M-5-5.5H5V1L0 6l-5-5z",
};
export const NODE_KINDS = Object.keys(SHAPES) as NodeKind[];

export const Mark = ({ kind, x, y }: { kind: NodeKind; x: number; y: number }) => (
  <path class={`mark ${kind}`} d={SHAPES[kind]} transform={`translate(${x} ${y})`} />
);

export const Key = ({ name, children }: { name: string; children: ComponentChildren }) => (
  <li>
    <svg viewBox="0 0 20 16" aria-hidden="true">
      {children}
    </svg>
    {name}
  </li>
);

export const KindKey = ({ kind }: { kind: NodeKind }) => (
  <Key name={label(kind)}>
    <Mark kind={kind} x={12} y={8} />
  </Key>
);

export function ViewSwitch({ asList }: { asList: boolean }) {
  return (
    <Segments
      label="Show as"
      value={asList}
      options={[
        [false, "Diagram"],
        [true, "List"],
      ]}
      onChange={(list) => setQuery({ list }, { replace: true })}
    />
  );
}

/** Draws to the width that there is, so that text keeps its size where a scaled picture's would shrink. */
export function Measured({ children }: { children(width: number): ComponentChildren }) {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  return (
    <div ref={box} class="drawing">
      {width > 0 && children(width)}
    </div>
  );
}
