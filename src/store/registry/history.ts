/** A tool's versions. They outlast its server, whose name someone else may then register. */
import type { ToolDefinition } from "../../domain/tool.js";
import { parseJson } from "../../lib/json/exact.js";
import { type Database, inBatches, type Tables } from "../database.js";
import { metadataIn } from "./rows.js";

/** For names that are being registered afresh: marks the versions that their tools have so far as inherited. */
export async function markInherited({ workspace }: Database, tx: Tables, sources: readonly string[]): Promise<void> {
  for (const batch of inBatches(sources)) {
    const ids = tx.selectFrom("tools").select("id").where("workspace", "=", workspace).where("source", "in", batch);
    await tx
      .updateTable("tool_versions")
      .set({ inherited: 1 })
      .where("workspace", "=", workspace)
      .where("tool_id", "in", ids)
      .execute();
  }
}

/** A version is `inherited` if it is from before its server's present registration. */
export interface VersionScope {
  /** Leaves those out, except the latest version, which is still on offer. */
  withoutInherited?: boolean;
}

function versionsOf({ read, workspace }: Database, toolId: string, { withoutInherited }: VersionScope) {
  const all = read.selectFrom("tool_versions").where((eb) => eb.and({ workspace, tool_id: toolId }));
  if (!withoutInherited) return all;
  const latest = all.select("version").orderBy("version", "desc").limit(1);
  return all.where((eb) => eb("inherited", "is", null).or("version", "=", latest));
}

/** Nothing, for a tool that has no version. */
export async function readVersionRange(db: Database, toolId: string, scope: VersionScope) {
  const { first, last } = await versionsOf(db, toolId, scope)
    .select(({ fn }) => [fn.min<number | null>("version").as("first"), fn.max<number | null>("version").as("last")])
    .executeTakeFirstOrThrow();
  return first === null || last === null ? undefined : { first, last };
}

/** Oldest first: all of them, or `only` that one. */
export async function readVersions(db: Database, toolId: string, scope: VersionScope, only?: number) {
  const versions = versionsOf(db, toolId, scope);
  const rows = await (only === undefined ? versions : versions.where("version", "=", only))
    .innerJoin("definitions", "definitions.fingerprint", "tool_versions.fingerprint")
    .select(["version", "seen_at", "author", "metadata", "inherited", "definitions.fingerprint", "body"])
    .orderBy("version")
    .execute();
  return rows.map(({ version, seen_at, author, metadata, inherited, fingerprint, body }) => ({
    version,
    at: seen_at,
    author: author ?? undefined,
    inherited: inherited === 1,
    fingerprint,
    definition: parseJson(body) as ToolDefinition,
    metadata: metadataIn(metadata),
  }));
}
