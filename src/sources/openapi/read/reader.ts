import { createHash } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { LIMITS, overSize } from "../../../lib/limits.js";
import { type Access, send } from "../../rest/exchange.js";
import { statusLine } from "../../rest/reply.js";
import { symptomOfStatus, Trouble } from "../../symptoms.js";

/** Tells whether a document has changed, with no need to parse it. */
export interface Version {
  stamp: string;
  etag?: string;
}

export interface Reading extends Version {
  bytes: Uint8Array;
  /** Where it was found, after any redirect. */
  address: string;
}

/** For messages. A query may hold a key. */
export const nameOf = (address: string) =>
  address.startsWith("file:") ? fileURLToPath(address) : address.replace(/\?.*/s, "");

/** Reads documents from files and over HTTP, for one listing. */
export class Reader {
  private bytesLeft: number = LIMITS.descriptionBytes;

  constructor(
    private readonly access: Access,
    private readonly signal: AbortSignal,
  ) {}

  async read(address: string): Promise<Reading> {
    const reading = await (address.startsWith("file:") ? this.readFile(address) : this.download(address));
    this.bytesLeft -= reading.bytes.length;
    if (this.bytesLeft < 0) throw new Error(`the description is ${overSize(LIMITS.descriptionBytes)}`);
    return reading;
  }

  async stampOf(address: string, known: Version | undefined): Promise<string> {
    return (await (address.startsWith("file:") ? this.look(address) : this.download(address, known))).stamp;
  }

  private async look(address: string): Promise<Version> {
    const found = await stat(new URL(address)).catch((error: NodeJS.ErrnoException) => {
      throw error.code === "ENOENT" ? new Error("there is no such file") : error;
    });
    if (!found.isFile()) throw new Error("it is not a file");
    if (found.size > LIMITS.descriptionBytes) throw new Error(`it is ${overSize(LIMITS.descriptionBytes)}`);
    return { stamp: `${found.mtimeMs}:${found.size}` };
  }

  private async readFile(address: string): Promise<Reading> {
    return { ...(await this.look(address)), bytes: await readFile(new URL(address)), address };
  }

  private async download(address: string, known?: Version): Promise<Reading> {
    const headers = new Headers({ accept: "application/json, application/yaml, */*;q=0.8" });
    if (known?.etag) headers.set("if-none-match", known.etag);
    const request = { method: "GET", url: new URL(address), headers };
    const { response, url } = await send(request, this.access, this.signal, LIMITS.descriptionBytes);
    const bytes = new Uint8Array(await response.arrayBuffer());
    if (known && response.status === 304) return { ...known, bytes, address };
    if (!response.ok)
      throw new Trouble(`the answer was ${statusLine(response.status)}`, symptomOfStatus(response.status));
    const stamp = createHash("sha256").update(bytes).digest("hex");
    return { stamp, etag: response.headers.get("etag") ?? undefined, bytes, address: url.href };
  }
}
