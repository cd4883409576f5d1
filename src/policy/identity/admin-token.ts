import { createHash, timingSafeEqual } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { GatewayError, messageOf } from "../../lib/errors.js";
import { ensureSecretFile } from "../../lib/secret-file.js";

export interface AdminToken {
  /** Where the user can find it: the variable's name or the file's path. */
  source: string;
  matches(candidate: string): boolean;
}

const VARIABLE = "TOOLCADDY_ADMIN_TOKEN";
const digest = (text: string) => createHash("sha256").update(text).digest();

async function storedToken(file: string): Promise<string> {
  try {
    await ensureSecretFile(file);
    return (await readFile(file, "utf8")).trim();
  } catch (cause) {
    throw new GatewayError("store_unavailable", `Can't keep the admin token in ${file}: ${messageOf(cause)}`, {
      hint: `Set ${VARIABLE}, or use another --data-dir.`,
      cause,
    });
  }
}

/** The token from the environment, else the one in the data folder, which the first start makes. */
export async function loadAdminToken(dataDir: string): Promise<AdminToken> {
  const given = process.env[VARIABLE]?.trim();
  const source = given ? VARIABLE : join(dataDir, "admin-token");
  const token = given || (await storedToken(source));
  if (!/^[ -~]+$/.test(token)) {
    throw new GatewayError("config_invalid", `The admin token in ${source} is not one line of ASCII text.`, {
      hint: "Correct it, or remove it to have a token made.",
    });
  }
  // Digests have one length, so the time of a comparison gives away neither the token nor its size.
  const expected = digest(token);
  return { source, matches: (candidate) => timingSafeEqual(digest(candidate), expected) };
}
