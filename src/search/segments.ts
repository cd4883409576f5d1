/** Cuts the catalog into runs of tools whose derived data is stored together, so that a change outdates only its own run. */
import type { Tool } from "../domain/tool.js";
import { fingerprintText } from "../lib/json/fingerprint.js";
import { MIN_WORTH_STORING, type PartKey } from "../store/derived-parts.js";

export interface Segment extends PartKey {
  tools: readonly Tool[];
}

const MAX_SEGMENT = 1024;
/** One tool in 256 ends a segment. That depends on the tool alone, so adding a tool moves no other segment's bounds. */
const endsSegment = ({ fingerprint }: Tool) => fingerprint.startsWith("00");

/** Everything that search reads of a tool follows from these, with its id and fingerprint. */
const SETTINGS = ["server", "serverDescription", "domain", "tags", "questions", "metadata"] as const;

/** A server's tools mostly have the same settings, which are then written once. */
function inputsOf(tools: readonly Tool[]): string {
  let [inputs, settings] = ["", ""];
  tools.forEach((tool, at) => {
    const isAsLast = SETTINGS.every((key) => at > 0 && tool[key] === tools[at - 1]?.[key]);
    const own = isAsLast ? settings : JSON.stringify(SETTINGS.map((key) => tool[key]));
    inputs += `${own === settings ? "" : own}${tool.id} ${tool.fingerprint}\n`;
    settings = own;
  });
  return fingerprintText(inputs);
}

const known = new WeakMap<readonly Tool[], Segment[]>();

function cut(all: readonly Tool[]): Segment[] {
  const segments: Segment[] = [];
  let start = 0;
  all.forEach((tool, at) => {
    if (!endsSegment(tool) && at - start < MAX_SEGMENT - 1 && at < all.length - 1) return;
    const tools = all.slice(start, at + 1);
    const slot = fingerprintText(`${tool.id} ${tool.fingerprint}`);
    segments.push({ tools, slot, inputs: inputsOf(tools) });
    start = at + 1;
  });
  return segments;
}

/** The segments, keyed for one kind of data. `madeWith` names whatever else that data depends on. */
export function segmentsOf(tools: readonly Tool[], kind: string, madeWith = ""): Segment[] {
  if (tools.length < MIN_WORTH_STORING) return [];
  const segments = known.get(tools) ?? cut(tools);
  known.set(tools, segments);
  return segments.map(({ tools, slot, inputs }) => ({ tools, slot: `${kind}:${slot}`, inputs: inputs + madeWith }));
}
