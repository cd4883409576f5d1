/** Reads a `command` that holds a whole command line, as Cursor allows and as people paste from a README. */
import { EntryProblem } from "./problems.js";

const WORD = /(?:"(?:\\"(?!\s|$)|[^"])*"|'[^']*'|\$\{[^{}]*\}|\\ |\S)+/g;
const WINDOWS_WORD = /(?:"[^"]*"|'[^']*'|\$\{[^{}]*\}|\S)+/g;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const OPERATORS = ["&&", "||", "|"];

function unquote(word: string): string {
  if (process.platform === "win32") return word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2");
  const part = /"((?:\\"(?!$)|[^"])*)"|'([^']*)'|\\( )/g;
  return word.replace(part, (_, double?: string, single?: string) => double?.replaceAll('\\"', '"') ?? single ?? " ");
}

/**
 * Splits a line into words. A path with spaces is left whole: a line starts with a bare word, a quoted one, a variable's
 * assignment, or a path that `exists`.
 */
export function splitCommandLine(command: string, exists: (path: string) => boolean): string[] {
  if (!/[\s"']/.test(command) || exists(command)) return [command];
  const words = command.replace(/\\\r?\n/g, " ").match(process.platform === "win32" ? WINDOWS_WORD : WORD) ?? [];
  const [first = ""] = words;
  if (!/^([\w.-]+$|["']|\w+=)/.test(first) && !exists(unquote(first))) return [command];
  const operator = words.find((word) => OPERATORS.includes(word));
  if (operator) {
    throw new EntryProblem(
      `its "command" has ${operator}, which needs a shell; make it "sh", with the "args" "-c" and the line`,
    );
  }
  return words.map(unquote);
}

/** Takes the `NAME=value` words off the start of a line. */
export function takeAssignments(words: string[]): { assigned: Record<string, string>; line: string[] } {
  const start = Math.max(
    0,
    words.findIndex((word) => !ASSIGNMENT.test(word)),
  );
  const pairs = words.slice(0, start).map((word) => ASSIGNMENT.exec(word)?.slice(1) ?? []);
  return { assigned: Object.fromEntries(pairs), line: words.slice(start) };
}
