/** The tree of tags, and changes to a branch of it. */
import { z } from "zod";
import { describeAccessChange } from "../features/registry/tags/access.js";
import type { Retagging, TagNode } from "../features/registry/tags/tags.js";
import { counted } from "../lib/text.js";
import { type InputOf, operation } from "./operation.js";
import { count, flag, text, texts } from "./schemas.js";
import { figure, oneLine, paint, sentences } from "./text/text.js";

const tagNode = z.object({
  tag: text("The whole path"),
  count: count("Tools with this tag or any below it"),
  direct: count("Tools with this very tag"),
  children: z.array(z.unknown()).describe("The tags right below it, each in this same shape"),
});

const retagging = z.object({
  tools: texts("The tools whose stored tags change"),
  kept_by: texts("The servers whose entry or OpenAPI description gives the tag, where it stays"),
  access_changes: z.array(
    z.object({
      holder: z.enum(["profile", "token"]),
      name: z.string(),
      opens: texts("Tool ids"),
      closes: texts("Tool ids"),
    }),
  ),
  dry_run: z.boolean(),
});

const tagPath = (description: string) => text(description).min(1).max(1000);
const change = {
  tag: tagPath("A whole path, such as `dev/git`"),
  dry_run: flag("Report what would change, and change nothing"),
  allow_access_change: flag("Go on, though a profile or token gains or loses tools by it"),
  stored_only: flag("Go on, though the tag stays where the config gives it"),
};

const changeOptions = ({ dry_run, allow_access_change, stored_only }: InputOf<typeof change>) => ({
  dryRun: dry_run,
  allowAccessChange: allow_access_change,
  storedOnly: stored_only,
});

function treeLines(nodes: readonly TagNode[], indent = ""): string[] {
  return nodes.flatMap(({ tag, count, children }) => [
    `${indent}${oneLine(tag)} ${paint.dim(`(${figure(count)})`)}`,
    ...treeLines(children, `${indent}  `),
  ]);
}

const changeLines = ({ tools, kept_by, access_changes, dry_run }: Retagging) =>
  sentences(
    `${dry_run ? "Would change" : "Changed"} the tags of ${counted(tools.length, "tool")}.`,
    kept_by.length > 0 && `These servers still give the tag: ${kept_by.join(", ")}.`,
    ...access_changes.map((one) => `Access: ${describeAccessChange(one)}.`),
  );

export const operations = [
  operation({
    name: "listTags",
    summary: "List the tags as a tree, with their counts of tools",
    description: "Only the tools that the registry lists for the caller are counted.",
    access: "anyone",
    output: z.object({ tags: z.array(tagNode) }),
    run: async (_, { gateway, caller }) => ({ tags: await gateway.tags.list(caller) }),
    route: "GET /tags",
    command: {
      usage: ["tags", "tags list"],
      text: ({ tags }) => (tags.length > 0 ? treeLines(tags as TagNode[]) : ["No tool has a tag."]),
    },
  }),

  operation({
    name: "renameTag",
    summary: "Rename a tag, with all below it",
    description: "Renaming to a tag that is in use merges the two.",
    access: "admin",
    input: { ...change, to: tagPath("Its new path") },
    output: retagging,
    run: (input, { gateway, caller }) => gateway.tags.rename(caller, input.tag, input.to, changeOptions(input)),
    route: "POST /tags/rename",
    command: { usage: "tags rename <tag> <to>", text: changeLines },
  }),

  operation({
    name: "moveTag",
    summary: "Move a tag under another",
    access: "admin",
    input: {
      ...change,
      parent: tagPath("Its new parent. Null, or on the command line none, moves it to the top").nullable(),
    },
    output: retagging,
    run: (input, { gateway, caller }) =>
      gateway.tags.move(caller, input.tag, input.parent ?? undefined, changeOptions(input)),
    route: "POST /tags/move",
    command: { usage: "tags move <tag> [parent]", flags: { parent: { default: null } }, text: changeLines },
  }),

  operation({
    name: "deleteTag",
    summary: "Take a tag, and all below it, off every tool",
    access: "admin",
    input: change,
    output: retagging,
    run: (input, { gateway, caller }) => gateway.tags.remove(caller, input.tag, changeOptions(input)),
    route: "DELETE /tags",
    command: { usage: "tags delete <tag>", text: changeLines },
  }),
];
