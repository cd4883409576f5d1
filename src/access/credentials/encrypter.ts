/** Encrypts what the store keeps of logins and registered entries, with AES-256-GCM. */
import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../../lib/errors.js";
import { ensureSecretFile } from "../../lib/secret-file.js";
import { CredentialError } from "./credential.js";

const VARIABLE = "TOOLCADDY_ENCRYPTION_KEY";
const MIN_KEY_LENGTH = 32;
const FORMAT = "v1";

export const givenKey = (env: NodeJS.ProcessEnv): string => env[VARIABLE]?.trim() ?? "";

/** A text decrypts only with the `binding` that it was encrypted with, so it can't be moved to another row. */
export class Encrypter {
  readonly #file: string;
  readonly #given: string | undefined;

  /** With no key `given`, the one in the data folder is used. */
  constructor(dataDir: string, given = givenKey(process.env)) {
    this.#given = given;
    this.#file = join(dataDir, "encryption-key");
  }

  async seal(text: string, binding: string): Promise<string> {
    const nonce = randomBytes(12);
    const cipher = createCipheriv("aes-256-gcm", await this.#key(true), nonce).setAAD(Buffer.from(binding));
    const body = Buffer.concat([cipher.update(text), cipher.final()]);
    return [FORMAT, ...[nonce, body, cipher.getAuthTag()].map((part) => part.toString("base64url"))].join(".");
  }

  /** `what` names the text, for the error. */
  async open(sealed: string, binding: string, what: string): Promise<string> {
    const key = await this.#key(false);
    const part = (at: number) => Buffer.from(sealed.split(".")[at] ?? "", "base64url");
    try {
      const decipher = createDecipheriv("aes-256-gcm", key, part(1), { authTagLength: 16 });
      decipher.setAAD(Buffer.from(binding)).setAuthTag(part(3));
      return Buffer.concat([decipher.update(part(2)), decipher.final()]).toString();
    } catch {
      throw new CredentialError(
        "config_invalid",
        `${what} can't be decrypted with the key in ${this.keySource}.`,
        `It is left as it is. Set ${VARIABLE} to the key that it was stored under, or log in again.`,
      );
    }
  }

  /** The variable's name, or the file's path. */
  get keySource(): string {
    return this.#given ? VARIABLE : this.#file;
  }

  get isFromFile(): boolean {
    return !this.#given;
  }

  async #key(mayCreate: boolean): Promise<Buffer> {
    const text = this.#given || (await this.#readKeyFile(mayCreate));
    if (text.length >= MIN_KEY_LENGTH) return Buffer.from(hkdfSync("sha256", text, "", "toolcaddy logins", 32));
    throw new CredentialError(
      "config_invalid",
      `The key in ${this.keySource} is shorter than ${MIN_KEY_LENGTH} characters.`,
      'Make one with "openssl rand -base64 32".',
    );
  }

  async #readKeyFile(mayCreate: boolean): Promise<string> {
    try {
      if (mayCreate) await ensureSecretFile(this.#file);
      return (await readFile(this.#file, "utf8")).trim();
    } catch (error) {
      throw new CredentialError(
        "config_invalid",
        `There is no key for stored logins: ${VARIABLE} is not set, and the key file failed: ${messageOf(error)}.`,
        `Set ${VARIABLE} or restore the file. Stored logins are left as they are.`,
      );
    }
  }
}
