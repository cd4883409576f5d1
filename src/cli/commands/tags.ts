import { describeAccessChange } from "../../features/registry/tags/access.js";
import type { Retagging, RetagOptions, TagNode } from "../../features/registry/tags/tags.js";
import { type GlobalOptions, type Report, report } from "../session.js";
import { counted, figure, oneLine, paint } from "../terminal/text.js";

type ChangeOptions = GlobalOptions & RetagOptions;

function treeLines(nodes: readonly TagNode[], indent = ""): string[] {
  return nodes.flatMap(({ tag, count, children }) => [
    `${indent}${oneLine(tag)} ${paint.dim(`(${figure(count)})`)}`,
    ...treeLines(children, `${indent}  `),
  ]);
}

export function run(options: GlobalOptions): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    await gateway.catalog.waitForListings();
    const tags = await gateway.tags.list(caller);
    return { json: () => ({ tags }), lines: () => (tags.length > 0 ? treeLines(tags) : ["No tool has a tag."]) };
  });
}

function reportOf(outcome: Retagging): Report {
  const { tools, kept_by, access_changes, dry_run } = outcome;
  return {
    json: () => outcome,
    lines: () =>
      [
        `${dry_run ? "Would change" : "Changed"} the tags of ${counted(tools.length, "tool")}.`,
        ...(kept_by.length > 0 ? [`These servers still give the tag: ${kept_by.join(", ")}.`] : []),
        ...access_changes.map((change) => `Access: ${describeAccessChange(change)}.`),
      ].map((line) => oneLine(line)),
  };
}

export const rename = (options: ChangeOptions, tag: string, to: string): Promise<void> =>
  report(options, async ({ gateway, caller }) => reportOf(await gateway.tags.rename(caller, tag, to, options)));

export const move = (options: ChangeOptions, tag: string, parent?: string): Promise<void> =>
  report(options, async ({ gateway, caller }) => reportOf(await gateway.tags.move(caller, tag, parent, options)));

export const remove = (options: ChangeOptions, tag: string): Promise<void> =>
  report(options, async ({ gateway, caller }) => reportOf(await gateway.tags.remove(caller, tag, options)));
