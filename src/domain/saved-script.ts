/** A saved script: a tool that an operator has written as a script, and whose class follows the tools that it calls. */
import { z } from "zod";
import { fingerprintJson } from "../lib/json/fingerprint.js";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";
import { wildcardPattern } from "../lib/text.js";
import { key } from "./keys.js";
import { SAFETY_CLASSES, type SafetyClass } from "./safety-class.js";
import { definitionsNamed, type Snapshot } from "./snapshot.js";
import type { Tool } from "./tool.js";

export const MAX_SAVED_SCRIPT_LENGTH = 100_000;

/** The keys that make a tool a saved script, in the config and in the registry. */
export const savedScriptKeys = {
  script: key(
    z.string().regex(/\S/, "must not be blank").max(MAX_SAVED_SCRIPT_LENGTH).optional(),
    "The body of an async function, in JavaScript or TypeScript. Its arguments are `input`.",
  ),
  calls: key(
    z.array(z.string().min(1).max(200)).max(100).optional(),
    "The ids of tools that it may call beside those that it names as `tools.ID`. `*` is a wildcard.",
  ),
};

export interface SavedScript {
  source: string;
  /** The ids and aliases in its source. It runs only for a caller who may call them all. */
  named: readonly string[];
  /** The ids, aliases and patterns of what else it may call. */
  calls: readonly string[];
}

/** For each script, why it can't run, if its source shows that. */
export type FindScriptFaults = (scripts: Iterable<SavedScript>) => Promise<Map<SavedScript, string | undefined>>;

const COMMENT_LINES = /^[ \t]*(?:\/\/.*|\/\*(?:[^*]|\*(?!\/))*)/gm;
const MEMBER =
  /(?<![\w$]|\w\.)tools\s*(?:\??\.\s*([\w$]+(?:(?:-[\w$]+)+(?=\())?)|(?:\?\.)?\[\s*["'`]([\w-]+)["'`]\s*\])/g;
const DESTRUCTURED = /\{([^{}]*)\}\s*=\s*tools\b(?!\s*[.[])/g;

/**
 * Every start builds the catalog, so the names are read without the compiler. A mistake can't give a script more
 * rights: a name too many can only raise its class, and a call to one that was missed is refused.
 */
export function savedScript(source: string, calls: readonly string[] = []): SavedScript {
  const code = source.replace(COMMENT_LINES, "");
  const members = [...code.matchAll(MEMBER)].map(([, dot, index]) => dot ?? index);
  const keys = [...code.matchAll(DESTRUCTURED)].flatMap(([, list = ""]) =>
    list.split(",").map((property) => /[\w$-]+/.exec(property)?.[0]),
  );
  return { source, named: [...new Set([...members, ...keys].flatMap((name) => name ?? []))], calls };
}

/** Whether a script may call the tool that has this id or alias. */
export function mayCall({ named, calls }: SavedScript, name: string): boolean {
  return named.includes(name) || (calls.length > 0 && wildcardPattern(calls).test(name));
}

/** The names of the tools without which a script can't run: its own, and those of the saved scripts among them. */
export function neededNames(script: SavedScript, { byName }: Snapshot): Set<string> {
  const names = new Set(script.named);
  for (const name of names) for (const next of byName.get(name)?.script?.named ?? []) names.add(next);
  return names;
}

/**
 * By id, the class of each saved script: the highest of its own and of all that it may call, however indirectly.
 * `matched` gives the names that a script's `calls` match.
 */
export function scriptClasses(
  snapshot: Pick<Snapshot, "scripts" | "byName" | "variants">,
  matched: (script: SavedScript) => readonly string[],
): Map<string, SafetyClass> {
  const calledBy = (script: SavedScript) =>
    [...script.named, ...matched(script)].flatMap((name) => definitionsNamed(snapshot, name));
  const scripts = snapshot.scripts.map((tool) => ({ tool, called: calledBy(tool.script as SavedScript) }));
  const classes = new Map(scripts.map(({ tool }) => [tool.id, tool.safety]));
  const rank = ({ id, safety }: Tool) => SAFETY_CLASSES.indexOf(classes.get(id) ?? safety);
  // Classes only rise, so this ends even where scripts call each other.
  for (let rising = true; rising; ) {
    rising = false;
    for (const { tool, called } of scripts) {
      const highest = called.reduce((most, one) => (rank(one) > rank(most) ? one : most), tool);
      if (highest === tool) continue;
      classes.set(tool.id, classes.get(highest.id) ?? highest.safety);
      rising = true;
    }
  }
  return classes;
}

/** Changes with a tool's definition and with the source of its script or SQL handler. */
export function behaviourFingerprint({ fingerprint, script, metadata }: Tool): string {
  const source = script ?? metadata.handler_body;
  return source ? fingerprintJson([fingerprint, source]) : fingerprint;
}

/** A tool's MCP annotations. Clients decide by them whether to ask, so a saved script's follow its class. */
export function annotationsOf({
  definition,
  script,
  safety,
}: Partial<Pick<Tool, "definition" | "script" | "safety">>): JsonObject | undefined {
  const own = isJsonObject(definition?.annotations) ? definition.annotations : undefined;
  if (!script) return own;
  return { ...own, readOnlyHint: safety === "read", destructiveHint: safety !== "read" && safety !== "write" };
}
