/** Edits a config file safely: under a lock, and in one atomic rename. */
import { access, constants, type FileHandle, lstat, mkdir, open, realpath, rename, rm, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { GatewayError, messageOf } from "../../lib/errors.js";
import { invalidConfig, isToml, isYaml, type KeyPath, readConfigText } from "../document.js";
import * as json from "./json-text.js";

const LOCK_PATIENCE_MS = 3_000;
const LOCK_POLL_MS = 25;

/** Creates the temporary file that will replace the config. It is also the lock, so concurrent edits take turns. */
async function openDraft(draft: string): Promise<FileHandle> {
  const giveUpAt = Date.now() + LOCK_PATIENCE_MS;
  for (;;) {
    try {
      return await open(draft, "wx", 0o600);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
      if (Date.now() > giveUpAt) {
        throw new GatewayError("busy", "Another command is editing the config.", {
          hint: `If none is, delete ${draft}.`,
        });
      }
      await delay(LOCK_POLL_MS);
    }
  }
}

type Edit = (text: string) => Promise<string>;

async function replace(path: string, edit: Edit, mode?: number): Promise<void> {
  const file = (await lstat(path).catch(() => undefined)) ? await realpath(path) : path;
  await mkdir(dirname(file), { recursive: true });
  const draftPath = `${file}.lock`;
  const draft = await openDraft(draftPath);
  try {
    const before = await stat(file).catch(() => undefined);
    const whole = before ? await readConfigText(file, { ignoreBOM: true }) : "";
    const mark = whole.startsWith("\ufeff") ? "\ufeff" : "";
    await draft.writeFile(mark + (await edit(whole.slice(mark.length))));
    if (before) {
      // A rename would replace even a file that has been made read-only.
      await access(file, constants.W_OK);
      // Only root can give a file to someone else.
      await draft.chown(before.uid, before.gid).catch(() => {});
      await draft.chmod(mode ?? before.mode);
    }
    await draft.sync();
    await draft.close();
    // The client that owns the file ignores our lock, so check that it has not written meanwhile.
    if (before && (await readConfigText(file, { ignoreBOM: true })) !== whole) {
      throw new GatewayError("conflict", `${path} changed while it was being edited.`, { hint: "Try again." });
    }
    await rename(draftPath, file);
  } catch (error) {
    await draft.close();
    await rm(draftPath, { force: true });
    throw error;
  }
}

/** Replaces a file's text atomically, keeping its byte order mark, owner, mode and links. No file reads as "". */
export function replaceFile(path: string, edit: Edit, { mode }: { mode?: number } = {}): Promise<void> {
  return replace(path, edit, mode).catch((error: unknown) => {
    if (error instanceof GatewayError) throw error;
    throw invalidConfig(path, `it can't be written: ${messageOf(error)}`, "Check its permissions, and its folder's.");
  });
}

export interface TextEditor {
  setKey(text: string, path: KeyPath, value: unknown): string;
  removeKey(text: string, path: KeyPath): string;
}

export async function editorFor(file: string): Promise<TextEditor> {
  if (isYaml(file)) {
    throw new GatewayError("request_invalid", `${file} is YAML, which Toolcaddy only reads.`, {
      hint: "Edit it by hand, or name a JSON or TOML file with --config.",
    });
  }
  return isToml(file) ? import("./toml-text.js") : json;
}

/** An empty config, to which an editor can add servers. */
export function blankConfig(file: string): string {
  return isToml(file) ? "[mcp_servers]\n" : '{\n  "mcpServers": {}\n}\n';
}
