/** A tool's versions and their differences, as REST and `--json` give them. */

import { diffDefinitions } from "../../../catalog/definition-diff.js";
import type { Config } from "../../../config/config.js";
import type { Caller } from "../../../domain/caller.js";
import { GatewayError } from "../../../lib/errors.js";
import type { ToolRegistry } from "../tools/registry.js";
import { changesBetween } from "./changes.js";

type ToolVersion = Awaited<ReturnType<ToolRegistry["versions"]>>[number];
type HistoryDeps = { registry: ToolRegistry; config: Config };

function compare({ config }: HistoryDeps, before: ToolVersion | undefined, after: ToolVersion) {
  const changes = before ? changesBetween(before, after, config.inferRead) : [];
  return { breaking: changes.some(({ breaking }) => breaking), changes };
}

const previous = (versions: readonly ToolVersion[], { version }: ToolVersion) =>
  versions.findLast((other) => other.version < version);

function summary(deps: HistoryDeps, versions: readonly ToolVersion[], shown: ToolVersion) {
  const { version, at, author = null, fingerprint } = shown;
  const changed_at = new Date(at).toISOString();
  return { version, changed_at, author, fingerprint, ...compare(deps, previous(versions, shown), shown) };
}

/** The latest, with no number. */
export function findVersion<T extends { version: number }>(versions: readonly T[], id: string, number?: number): T {
  const found = number === undefined ? versions.at(-1) : versions.find(({ version }) => version === number);
  if (found) return found;
  throw new GatewayError("not_found", `${id} has no version ${number ?? "yet"}.`, {
    hint: versions[0] && `Its versions run from ${versions[0].version} to ${versions.at(-1)?.version}.`,
  });
}

/** Newest first, each with its changes from the one before. */
export async function toolHistory(
  deps: HistoryDeps,
  caller: Caller,
  id: string,
  page: { limit: number; cursor?: number },
) {
  const versions = await deps.registry.versions(caller, id);
  const remaining = versions.filter(({ version }) => version < (page.cursor ?? Infinity)).reverse();
  const shown = remaining.slice(0, page.limit);
  return {
    versions: shown.map((version) => summary(deps, versions, version)),
    next_cursor: remaining.length > shown.length ? String(shown.at(-1)?.version) : null,
  };
}

export async function toolVersion(deps: HistoryDeps, caller: Caller, id: string, number?: number) {
  const versions = await deps.registry.versions(caller, id);
  const version = findVersion(versions, id, number);
  return { ...summary(deps, versions, version), tool: version.document };
}

/** By default, what the latest version changed. `from` may be the later one, to see what a rollback would do. */
export async function toolDiff(deps: HistoryDeps, caller: Caller, id: string, range: { from?: number; to?: number }) {
  const versions = await deps.registry.versions(caller, id);
  const after = findVersion(versions, id, range.to);
  const before = range.from === undefined ? previous(versions, after) : findVersion(versions, id, range.from);
  return {
    from: before?.version ?? null,
    to: after.version,
    ...compare(deps, before, after),
    diff: await diffDefinitions(before?.document, after.document),
  };
}
