/** Text that a server, a tool or a caller wrote. */

import { stringifyJson } from "../../src/lib/json/exact.js";
import { spellOut } from "../../src/lib/text.js";
import { fromNow } from "../lib/format.js";

/** Shows each character that would be invisible, or would reorder its neighbours, by its code. */
export function Text({ children }: { children: string | null | undefined }) {
  const parts = (children ?? "").replaceAll("\r\n", "\n").split(/([^\n\t -~]+)/);
  const visible = (run: string) =>
    spellOut(run) === run
      ? run
      : [...run].map((char) => (spellOut(char) === char ? char : <span class="unseen">{spellOut(char)}</span>));
  return <>{parts.map((part, at) => (at % 2 ? visible(part) : part))}</>;
}

/** It wraps, so that nothing can hide past its edge. */
export const Code = ({ children }: { children: string }) => (
  <pre class="code">
    <Text>{children}</Text>
  </pre>
);

export const Json = ({ value }: { value: unknown }) => <Code>{stringifyJson(value ?? null, 2)}</Code>;

const LINE_KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

/** A unified diff, without the names of its two sides. */
export function Diff({ children }: { children: string }) {
  const lines = children.trimEnd().split("\n");
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
  return (
    <pre class="code diff">
      {lines.slice(Math.max(0, firstHunk)).map((line) => (
        <span class={`line ${LINE_KINDS[line.charAt(0)] ?? ""}`}>
          <Text>{`${line}\n`}</Text>
        </span>
      ))}
    </pre>
  );
}

export const Time = ({ at }: { at: string }) => (
  <time dateTime={at} title={new Date(at).toLocaleString()}>
    {fromNow(at)}
  </time>
);

/** The time of day, and the date too unless it is today. */
export function Clock({ at }: { at: string }) {
  const time = new Date(at);
  const today = time.toDateString() === new Date().toDateString();
  const day = today ? "" : `${time.toLocaleDateString("en", { month: "short", day: "numeric" })} `;
  return (
    <time dateTime={at} title={time.toLocaleString()}>
      {day + time.toLocaleTimeString("en", { hourCycle: "h23" })}
    </time>
  );
}

/** The start of a text that is shown whole on another page. */
export const Brief = ({ children }: { children: string | undefined }) => (
  <span class="brief clamp">
    <Text>{children?.slice(0, 400)}</Text>
  </span>
);
