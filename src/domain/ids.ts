/** Tool ids: how one is made from a server's and a tool's names, and how a mistyped one is matched. */
import { distance } from "fastest-levenshtein";
import { getOrAdd } from "../lib/collections.js";
import { fingerprintJson } from "../lib/json/fingerprint.js";
import { asObject } from "../lib/json/values.js";
import type { Tool, ToolDefinition } from "./tool.js";

const MAX_ID_LENGTH = 50;
const HASH_LENGTH = 8;
/** When an id is too long, the server's name is cut first, but never below this length. */
const MIN_SERVER_LENGTH = 12;
const LEGAL = /^[A-Za-z0-9_-]+$/;
const ENDS_LIKE_A_HASH = new RegExp(`-[0-9a-f]{${HASH_LENGTH}}$`);

export function isLegalId(text: string): boolean {
  return text.length <= MAX_ID_LENGTH && LEGAL.test(text);
}

function legalise(name: string): string {
  return name.replace(/[^A-Za-z0-9_-]+/g, "_").replace(/^_|_$/g, "") || "x";
}

/**
 * The one id of a tool, on every surface: a pure function of its two names, so it never moves to another tool.
 * A plain id has its first `__` right after the server's name and never ends like a hash, so it has one reading.
 */
export function toolId(server: string, name: string): string {
  const plain = `${server}__${name}`;
  if (isLegalId(plain) && plain.indexOf("__") === server.length && !ENDS_LIKE_A_HASH.test(plain)) return plain;

  const room = MAX_ID_LENGTH - HASH_LENGTH - "__-".length;
  const tail = legalise(name);
  const head = legalise(server).slice(0, Math.max(MIN_SERVER_LENGTH, room - tail.length));
  return `${head}__${tail.slice(0, room - head.length)}-${fingerprintJson([server, name]).slice(0, HASH_LENGTH)}`;
}

/** What a config may call a tool: its own name, its id, or the form that Claude Code gives it. */
export function toolNameSpellings(server: string, name: string): string[] {
  return [name, toolId(server, name), `${server}__${name}`, `mcp__${server}__${name}`];
}

/** The key of a definition's `_meta` for another name that calls and rules may use, such as a generated `operationId`. */
export const SECOND_NAME = "toolcaddy/second_name";

export function secondName(definition: ToolDefinition | undefined): string | undefined {
  const name = asObject(definition?._meta)[SECOND_NAME];
  return typeof name === "string" ? name : undefined;
}

/** The tool's name comes last, so that what is set for it has the last word. */
export function namesOf(definition: ToolDefinition): string[] {
  const second = secondName(definition);
  return second === undefined ? [definition.name] : [second, definition.name];
}

const SUGGESTIONS = 3;
const MAX_NAME_LENGTH = 200;
/** The share of a name that may differ. Beyond it, a suggestion would only mislead. */
const MAX_DIFFERENCE = 0.5;

const squash = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** Models mistype ids, drop the server, join the names another way, or keep a client's own prefix. */
export function nearestIds(tools: readonly Tool[], mistaken: string): string[] {
  const wanted = squash(mistaken.slice(0, MAX_NAME_LENGTH));
  const best: { id: string; difference: number }[] = [];
  let limit = MAX_DIFFERENCE;
  // Names differ by at least their difference in length, which rules most of them out.
  const differenceFrom = (name: string) => {
    const longer = Math.max(wanted.length, name.length, 1);
    return Math.abs(wanted.length - name.length) / longer > limit ? 1 : distance(wanted, name) / longer;
  };
  const servers = new Map<string, string>();
  for (const { id, server, name } of tools) {
    const own = squash(name);
    const whole = getOrAdd(servers, server, squash) + own;
    const contained = wanted.endsWith(whole) ? 0.05 : wanted.length > 3 && whole.includes(wanted) ? 0.3 : 1;
    const difference = Math.min(differenceFrom(whole), differenceFrom(own) + 0.01, contained);
    if (difference > limit) continue;
    best.push({ id, difference });
    best.sort((a, b) => a.difference - b.difference || (a.id < b.id ? -1 : 1)).splice(SUGGESTIONS);
    limit = best[SUGGESTIONS - 1]?.difference ?? limit;
  }
  return best.map(({ id }) => id);
}
