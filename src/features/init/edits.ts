/** Applies edits to a file's text, each to one key. */

import { isDeepStrictEqual } from "node:util";
import { editorFor } from "../../config/edit/file.js";
import { valueAt } from "../../config/entries.js";
import { describePath } from "../../config/problems.js";
import { groupBy } from "../../lib/collections.js";
import { GatewayError } from "../../lib/errors.js";
import { stringifyJson } from "../../lib/json/exact.js";
import { parseRoot, realPath } from "./files.js";

/** One key of one file. No `before` adds it, and no `after` removes it. */
export interface Edit {
  file: string;
  path: string[];
  before?: unknown;
  after?: unknown;
  /** The key is in the entry of a server that is served under its own name. */
  relay?: boolean;
}

/** In the order of first mention, and once for a file that has several names. */
export function byFile(edits: Edit[]): [file: string, edits: Edit[]][] {
  return [...groupBy(edits, ({ file }) => realPath(file)).values()].map((own) => [(own[0] as Edit).file, own]);
}

/** TOML's tables have no prototype, which a strict comparison would count. */
export const isSameValue = (a: unknown, b: unknown) =>
  isDeepStrictEqual(...([a, b].map((value) => JSON.parse(stringifyJson(value ?? null))) as [unknown, unknown]));

/** Refuses if a key is no longer as it was read. The rest of the file may have changed: some clients write all day. */
export async function withEdits(file: string, text: string, edits: Edit[]): Promise<string> {
  const root = await parseRoot(file, text);
  const changed = edits.find(({ path, before }) => !isSameValue(valueAt(root, path), before));
  if (changed) {
    throw new GatewayError("conflict", `${file}: ${describePath(changed.path)} has changed since it was read.`, {
      hint: "The file was left alone. Run the command again.",
    });
  }
  const { setKey, removeKey } = await editorFor(file);
  const edited = edits.reduce(
    (next, { path, after }) => (after === undefined ? removeKey(next, path) : setKey(next, path, after)),
    text,
  );
  // A client that can't parse its file loses every setting.
  await parseRoot(file, edited);
  return edited;
}
