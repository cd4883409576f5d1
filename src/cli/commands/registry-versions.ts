import { toolDiff, toolHistory } from "../../features/registry/changes/history.js";
import { inventoryTool } from "../../http/inventory.js";
import { changeLines, diffLines } from "../change-lines.js";
import { type GlobalOptions, report } from "../session.js";
import { paragraphs } from "../terminal/table.js";
import { localTime, oneLine, paint } from "../terminal/text.js";

export function history(options: GlobalOptions & { limit: number; cursor?: number }, name: string): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const page = await toolHistory(gateway, caller, (await inventoryTool(gateway, caller, name)).id, options);
    const lines = () =>
      page.versions.flatMap(({ version, changed_at, author, changes }) => [
        `${paint.bold(`Version ${version}`)}, ${localTime(Date.parse(changed_at))}, by ${oneLine(author ?? "its source")}`,
        ...changeLines(changes),
      ]);
    return {
      json: () => page,
      lines: () => paragraphs(lines(), page.next_cursor ? [`For older ones, add --cursor ${page.next_cursor}`] : []),
    };
  });
}

export function diff(
  options: GlobalOptions & { check?: boolean },
  name: string,
  from?: number,
  to?: number,
): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const { id } = await inventoryTool(gateway, caller, name);
    const found = await toolDiff(gateway, caller, id, { from, to });
    const verdict = found.breaking
      ? "may break callers"
      : found.diff.length > 0
        ? "breaks no caller"
        : "changes nothing";
    const heading =
      found.from === null
        ? `Version ${found.to} is the first of ${id}.`
        : `Taking ${id} from version ${found.from} to ${found.to} ${verdict}.`;
    return {
      failed: options.check && found.breaking,
      json: () => found,
      lines: () => paragraphs([heading, ...changeLines(found.changes)], diffLines(found.diff)),
    };
  });
}
