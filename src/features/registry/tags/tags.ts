/** `gateway.tags`: the tree of tags, and renaming, moving and deleting a branch of it. */

import { isDeepStrictEqual } from "node:util";
import { buildTool } from "../../../catalog/build-tool.js";
import type { CatalogParts } from "../../../catalog/parts.js";
import type { ServerConfig } from "../../../config/config.js";
import { type Caller, requireAdmin } from "../../../domain/caller.js";
import type { ToolMetadata } from "../../../domain/metadata.js";
import { isUnder, tagSchema } from "../../../domain/tags.js";
import type { Tool } from "../../../domain/tool.js";
import { GatewayError } from "../../../lib/errors.js";
import { listNames } from "../../../lib/text.js";
import type { ToolRegistry } from "../tools/registry.js";
import { type AccessChange, accessChanges, describeAccessChange, type Retagged } from "./access.js";

export interface TagNode {
  /** The whole path, as the first tool to have it spells it. */
  tag: string;
  /** The tools that have it or any tag below it, each counted once. */
  count: number;
  /** The tools that have this very tag. */
  direct: number;
  /** In alphabetical order. */
  children: TagNode[];
}

function tagTree(tools: readonly Pick<Tool, "tags">[]): TagNode[] {
  const roots: TagNode[] = [];
  const nodes = new Map<string, TagNode>();

  /** From the root down to the tag itself. */
  function pathTo(tag: string): TagNode[] {
    const path: TagNode[] = [];
    for (const part of tag.split("/")) {
      const parent = path.at(-1);
      const name = parent ? `${parent.tag}/${part}` : part;
      let node = nodes.get(name.toLowerCase());
      if (!node) {
        node = { tag: name, count: 0, direct: 0, children: [] };
        nodes.set(name.toLowerCase(), node);
        (parent?.children ?? roots).push(node);
      }
      path.push(node);
    }
    return path;
  }

  for (const { tags } of tools) {
    if (tags.length === 0) continue;
    const paths = tags.map(pathTo);
    for (const node of new Set(paths.flat())) node.count++;
    for (const node of new Set(paths.flatMap((path) => path.slice(-1)))) node.direct++;
  }
  for (const siblings of [roots, ...[...nodes.values()].map(({ children }) => children)]) {
    siblings.sort((a, b) => (a.tag.toLowerCase() < b.tag.toLowerCase() ? -1 : 1));
  }
  return roots;
}

export interface RetagOptions {
  /** Change nothing, and report what would otherwise be a refusal. */
  dryRun?: boolean;
  /** Go on, though a profile or token gains or loses tools by it. */
  allowAccessChange?: boolean;
  /** Go on, though the tag will stay where a server's entry gives it. */
  storedOnly?: boolean;
}

/** As REST and `--json` give it. */
export interface Retagging {
  /** The ids of the tools whose stored tags change. */
  tools: string[];
  /** The servers whose entry, or whose code, gives the tag. It stays there. */
  kept_by: string[];
  access_changes: AccessChange[];
  dry_run: boolean;
}

const NAMES_BYTES = 600;

interface TagDeps extends CatalogParts<"config" | "store" | "servers" | "catalog" | "sync"> {
  registry: ToolRegistry;
}

interface Planned extends Retagged {
  stored: readonly string[];
  next: string[];
}

function checked(tag: string): string {
  const [issue] = tagSchema.safeParse(tag).error?.issues ?? [];
  if (issue) throw new GatewayError("request_invalid", `${JSON.stringify(tag)} is not a tag: ${issue.message}.`);
  return tag;
}

/** With no `to`, the branch is dropped. */
function withBranchAt(tags: readonly string[], from: string, to: string | undefined): string[] {
  const depth = from.split("/").length;
  const moved = tags.flatMap((tag) => {
    if (!isUnder(tag, from)) return tag;
    return to === undefined ? [] : [to, ...tag.split("/").slice(depth)].join("/");
  });
  return [...new Map(moved.map((tag) => [tag.toLowerCase(), tag])).values()];
}

function metadataEdit({ stored, next }: Planned) {
  return ({ tags, ...rest }: ToolMetadata): ToolMetadata => {
    // Access was judged on the tags as they were.
    if (!isDeepStrictEqual(tags, stored)) {
      throw new GatewayError("conflict", "Its tags have just changed.", { hint: "Try again." });
    }
    return next.length > 0 ? { ...rest, tags: next } : rest;
  };
}

function refuseSideEffects(tag: string, { kept_by, access_changes }: Retagging, options: RetagOptions): void {
  const refuse = (message: string, hint: string) =>
    new GatewayError("conflict", `Nothing was changed, as ${message}.`, { hint, details: { kept_by, access_changes } });
  if (kept_by.length > 0 && !options.storedOnly) {
    throw refuse(
      `${JSON.stringify(tag)} comes from these servers: ${listNames(kept_by, NAMES_BYTES)}`,
      "Edit it in their entries, in the config or the registration, or in their OpenAPI descriptions. To change only the stored tags, set stored_only (--stored-only).",
    );
  }
  if (access_changes.length > 0 && !options.allowAccessChange) {
    throw refuse(
      `it would change who may use what: ${listNames(access_changes.map(describeAccessChange), NAMES_BYTES)}`,
      "Edit those rules first. If this is meant, set allow_access_change (--allow-access-change).",
    );
  }
}

export type Tags = ReturnType<typeof createTags>;

/** A change takes in every tag below the one named. It is for admins, and is made to all tools or to none. */
export function createTags({ config, servers, catalog, sync, store, registry }: TagDeps) {
  function plan(from: string, to: string | undefined) {
    const hasIt = (tags: readonly string[] = []) => tags.some((tag) => isUnder(tag, from));
    const entryHasIt = ({ tags, toolOverrides }: ServerConfig) =>
      hasIt(tags) || [...toolOverrides.values()].some((override) => hasIt(override.tags));
    const keptBy = new Set(servers.all().flatMap((server) => (entryHasIt(server) ? server.name : [])));
    const planned = catalog.snapshot().tools.flatMap((tool): Planned | [] => {
      const server = servers.get(tool.server);
      const record = catalog.record(tool);
      const stored = record?.metadata?.tags;
      // A function's tags are in its program's code.
      if (!server || server.origin === "library" || !record || !stored || !hasIt(stored)) {
        if (hasIt(tool.tags)) keptBy.add(tool.server);
        return [];
      }
      const next = withBranchAt(stored, from, to);
      const { tags } = buildTool(server, tool, { ...record, metadata: { ...record.metadata, tags: next } });
      return { before: tool, after: { ...tool, tags }, stored, next };
    });
    return { planned, keptBy: [...keptBy] };
  }

  async function retag(caller: Caller, from: string, to: string | undefined, options: RetagOptions = {}) {
    await sync.waitForListings("inventory");
    const tokens = await store.apiTokens.list();
    const { planned, keptBy } = plan(from, to);
    if (planned.length + keptBy.length === 0) {
      throw new GatewayError("not_found", `No tool has the tag ${JSON.stringify(from)}.`, { hint: "List the tags." });
    }
    const changing = planned.filter(({ stored, next }) => !isDeepStrictEqual(stored, next));
    const outcome: Retagging = {
      tools: changing.map(({ before }) => before.id),
      kept_by: keptBy,
      access_changes: accessChanges(config.profiles, tokens, changing),
      dry_run: options.dryRun === true,
    };
    if (options.dryRun) return outcome;
    refuseSideEffects(from, outcome, options);
    await registry.editMetadata(caller, new Map(changing.map((change) => [change.before.id, metadataEdit(change)])));
    return outcome;
  }

  return {
    /** The tags of the tools that the registry lists for this caller. */
    async list(caller: Caller) {
      return tagTree((await registry.tools(caller)).filter(({ status }) => status !== "inactive"));
    },

    /** `to` is a whole path. If it is in use, the two merge. */
    async rename(caller: Caller, tag: string, to: string, options?: RetagOptions) {
      requireAdmin(caller, "rename a tag");
      return retag(caller, tag, checked(to), options);
    },

    /** With no parent, the tag moves to the top. */
    async move(caller: Caller, tag: string, parent: string | undefined, options?: RetagOptions) {
      requireAdmin(caller, "move a tag");
      if (parent !== undefined && isUnder(checked(parent), tag)) {
        throw new GatewayError("request_invalid", `${JSON.stringify(tag)} can't be moved under itself.`);
      }
      const leaf = tag.slice(tag.lastIndexOf("/") + 1);
      return retag(caller, tag, parent === undefined ? leaf : `${parent}/${leaf}`, options);
    },

    async remove(caller: Caller, tag: string, options?: RetagOptions) {
      requireAdmin(caller, "delete a tag");
      return retag(caller, tag, undefined, options);
    },
  };
}
