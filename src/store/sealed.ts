/** Where the store holds encrypted texts, and what each is bound to, so that it opens in no other row. */
import { parseJson, stringifyJson } from "../lib/json/exact.js";
import type { JsonObject } from "../lib/json/values.js";
import type { LoginRow } from "./credentials.js";
import type { Database } from "./database.js";
import { selectWhere } from "./queries.js";

type Row = Record<string, unknown>;

export interface SealedText {
  server: string;
  sealed: string;
  binding: string;
}

/** Gives the same text, sealed with another binding. */
export type Reseal = (text: SealedText, binding: string) => Promise<string>;

const SAMPLE = 20;

export const loginBinding = (row: Omit<LoginRow, "sealed">) =>
  JSON.stringify([row.workspace, row.source, row.account, row.address, row.issuer]);

export const entryBinding = (workspace: string, server: string) => JSON.stringify(["registration", workspace, server]);

function sealedIn(table: string, row: Row): SealedText | undefined {
  if (table === "logins") {
    const login = row as unknown as LoginRow;
    return { server: login.source, sealed: login.sealed, binding: loginBinding(login) };
  }
  if (typeof row.entry !== "string") return undefined;
  const { sealed } = parseJson(row.entry) as JsonObject;
  const server = String(table === "sources" ? row.name : row.source);
  return typeof sealed === "string"
    ? { server, sealed, binding: entryBinding(String(row.workspace), server) }
    : undefined;
}

/** A row of any table, as it must be in another workspace. */
export async function resealRow(table: string, row: Row, workspace: string, reseal: Reseal): Promise<Row> {
  const moved = { ...row, workspace };
  const [before, after] = [sealedIn(table, row), sealedIn(table, moved)];
  if (!before || !after) return moved;
  const sealed = await reseal(before, after.binding);
  if (table === "logins") return { ...moved, sealed };
  return { ...moved, entry: stringifyJson({ ...(parseJson(String(row.entry)) as JsonObject), sealed }) };
}

/** A few from each table: enough to tell whether a key fits. */
export async function sampleSealed({ read, workspace }: Database): Promise<SealedText[]> {
  const found: SealedText[] = [];
  for (const table of ["logins", "sources", "registered_instances"] as const) {
    const all = selectWhere(read, table, { workspace }).selectAll().limit(SAMPLE);
    const rows = await (table === "logins" ? all : all.where("entry", "like", '%"sealed":%')).execute();
    found.push(...rows.flatMap((row) => sealedIn(table, row) ?? []));
  }
  return found;
}
