/** Files in the data folder that keep audit events while the store can't, for any gateway of the workspace to store later. */
import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import { readdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import type { UsageEvent } from "../domain/event.js";
import { parseJson, stringifyJson } from "../lib/json/exact.js";
import { fingerprintJson } from "../lib/json/fingerprint.js";

/** For each process, so that a long outage can't fill the disk. */
const MAX_BYTES = 32_000_000;

export type Spool = ReturnType<typeof createSpool>;

/** A caller may carry a credential, and the text of a search has a retention of its own, so neither goes in a file. */
function lineOf({ caller, asked: _, ...event }: UsageEvent): string {
  const { principal, tenant, profile, surface } = caller ?? {};
  return `\n${stringifyJson({ ...event, caller: caller && { principal, tenant, profile, surface } })}`;
}

/** A call's end comes after its unfinished entry, and replaces it. A line that a crash cut short is skipped. */
function eventsIn(text: string): UsageEvent[] {
  const byId = new Map<string, UsageEvent>();
  for (const line of text.split("\n")) {
    try {
      const event = parseJson(line) as UsageEvent;
      if (typeof event.id === "string") byId.set(event.id, event);
    } catch {}
  }
  return [...byId.values()];
}

export function createSpool(dataDir: string, store: { location: string; workspace: string }) {
  const folder = join(dataDir, "unwritten");
  const prefix = fingerprintJson([store.location, store.workspace]);
  const newFile = () => join(folder, `${prefix}.${randomUUID()}.jsonl`);
  const own = newFile();
  let bytes = 0;

  return {
    /** Says whether they were written. It blocks, so that they are in the file before a call is sent. */
    add(events: readonly UsageEvent[]): boolean {
      const text = events.map(lineOf).join("");
      if (bytes > MAX_BYTES) return false;
      try {
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        appendFileSync(own, text, { mode: 0o600 });
        bytes += Buffer.byteLength(text);
        return true;
      } catch {
        return false;
      }
    },

    /** Hands over each file's events, and deletes the file once they are stored. */
    async drain(storeEvents: (events: UsageEvent[]) => Promise<void>): Promise<void> {
      const names = await readdir(folder).catch(() => []);
      for (const name of names.filter((one) => one.startsWith(prefix))) {
        // Under a new name, the file gets no more lines from the process that wrote it.
        const file = newFile();
        await rename(join(folder, name), file);
        await storeEvents(eventsIn(await readFile(file, "utf8")));
        await rm(file, { force: true });
        bytes = 0;
      }
    },
  };
}
