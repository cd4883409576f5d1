import { isDeepStrictEqual } from "node:util";
import { buildTool } from "../../../catalog/build-tool.js";
import type { Catalog } from "../../../catalog/catalog.js";
import type { Sync } from "../../../catalog/sync.js";
import type { Config } from "../../../config/config.js";
import { type Caller, requireAdmin } from "../../../domain/caller.js";
import type { ToolMetadata } from "../../../domain/metadata.js";
import { isUnder, tagSchema } from "../../../domain/tags.js";
import { GatewayError } from "../../../lib/errors.js";
import { nameSome } from "../../../search/reply/shorten.js";
import type { Store } from "../../../store/store.js";
import type { Registry } from "../tools/api.js";
import { accessChanges, describeChange, type Retagged } from "./access.js";
import type { Retagging, RetagOptions, Tags } from "./api.js";
import { tagTree } from "./tree.js";

const COLD_START_WAIT_MS = 5_000;
const NAMES_BYTES = 600;

interface TagDeps {
  config: Pick<Config, "servers" | "profiles">;
  catalog: Pick<Catalog, "snapshot" | "record">;
  sync: Pick<Sync, "listed">;
  store: Pick<Store, "apiTokens">;
  registry: Pick<Registry, "list" | "editMetadata">;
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

function editOf({ stored, next }: Planned) {
  return ({ tags, ...rest }: ToolMetadata): ToolMetadata => {
    // Access was judged on the tags as they were.
    if (!isDeepStrictEqual(tags, stored)) {
      throw new GatewayError("conflict", "Its tags have just changed.", { hint: "Try again." });
    }
    return next.length > 0 ? { ...rest, tags: next } : rest;
  };
}

function refuseSurprises(tag: string, { kept_by, access_changes }: Retagging, options: RetagOptions): void {
  const refuse = (message: string, hint: string) =>
    new GatewayError("conflict", `Nothing was changed, as ${message}.`, { hint, details: { kept_by, access_changes } });
  if (kept_by.length > 0 && !options.storedOnly) {
    throw refuse(
      `${JSON.stringify(tag)} comes from these servers: ${nameSome(kept_by, NAMES_BYTES)}`,
      "Edit it in their entries, in the config or the registration, or in their OpenAPI descriptions. To change only the stored tags, set stored_only (--stored-only).",
    );
  }
  if (access_changes.length > 0 && !options.allowAccessChange) {
    throw refuse(
      `it would change who may use what: ${nameSome(access_changes.map(describeChange), NAMES_BYTES)}`,
      "Edit those rules first. If this is meant, set allow_access_change (--allow-access-change).",
    );
  }
}

export function createTags({ config, catalog, sync, store, registry }: TagDeps): Tags {
  function plan(from: string, to: string | undefined) {
    const hasIt = (tags: readonly string[] = []) => tags.some((tag) => isUnder(tag, from));
    const servers = new Map(config.servers.map((server) => [server.name, server]));
    const keptBy = new Set(
      config.servers.flatMap(({ name, tags, toolOverrides }) =>
        hasIt(tags) || [...toolOverrides.values()].some((override) => hasIt(override.tags)) ? name : [],
      ),
    );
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
    await sync.listed({ waitMs: COLD_START_WAIT_MS });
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
    refuseSurprises(from, outcome, options);
    await registry.editMetadata(caller, new Map(changing.map((change) => [change.before.id, editOf(change)])));
    return outcome;
  }

  return {
    async list(caller) {
      await sync.listed({ waitMs: COLD_START_WAIT_MS });
      return tagTree(registry.list(caller).filter(({ status }) => status !== "inactive"));
    },

    async rename(caller, tag, to, options) {
      requireAdmin(caller, "rename a tag");
      return retag(caller, tag, checked(to), options);
    },

    async move(caller, tag, parent, options) {
      requireAdmin(caller, "move a tag");
      if (parent !== undefined && isUnder(checked(parent), tag)) {
        throw new GatewayError("request_invalid", `${JSON.stringify(tag)} can't be moved under itself.`);
      }
      const leaf = tag.slice(tag.lastIndexOf("/") + 1);
      return retag(caller, tag, parent === undefined ? leaf : `${parent}/${leaf}`, options);
    },

    async remove(caller, tag, options) {
      requireAdmin(caller, "delete a tag");
      return retag(caller, tag, undefined, options);
    },
  };
}
