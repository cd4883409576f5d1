import type { VersionChange } from "../features/registry/changes/changes.js";
import { spellOut } from "../lib/text.js";
import { oneLine, paint } from "./terminal/text.js";

const DIFF_COLOURS: Record<string, (line: string) => string> = { "+": paint.green, "-": paint.red, "@": paint.dim };

export const diffLines = (diff: readonly string[]) => diff.map((line) => DIFF_COLOURS[line.charAt(0)]?.(line) ?? line);

export const changeLines = (changes: readonly VersionChange[]) =>
  changes.map(
    ({ path, message, breaking }) =>
      `  ${breaking ? `${paint.red("breaking")} ` : ""}${oneLine(spellOut(`${path}: ${message}`))}`,
  );
