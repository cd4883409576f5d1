/** Keeps what servers print in the store, as short lines with no secrets. */
import { stripVTControlCharacters } from "node:util";
import type { ServerConfig } from "../../config/config.js";
import type { Secrets } from "../../domain/accounts.js";
import { REDACTED, redact, redactionLookahead } from "../../lib/redact.js";
import { LINES_KEPT, type LogLine, type ServerLogStore } from "../../store/server-logs.js";

const MAX_LINE = 2_000;
/** More than the longest private key has. */
const MAX_KEY_LINES = 120;
const LINE_END = /\r\n?|\n/;
const CONTROL = /[^\P{Cc}\t]/gu;
const KEY_EDGE = /-----(?:BEGIN|END) [A-Z\d ]{1,50}-----/g;

/** Whether a text stops partway through a secret. */
function endsWithStartOf(text: string, secret: string): boolean {
  for (let at = Math.max(0, text.length - secret.length + 1); at < text.length; at++) {
    if (text[at] === secret[0] && secret.startsWith(text.slice(at))) return true;
  }
  return false;
}

/** Turns what a server prints, in any pieces, into lines that are short, plain and free of its secrets. */
export class PrintedLines {
  #secrets: string[] = [];
  /** How far past the end of what is shown a secret that starts in it may reach. */
  #margin = 0;
  #partial = "";
  /** How many more lines may belong to a private key that has begun. */
  #keyLines = 0;

  constructor(secrets: readonly string[]) {
    this.seek(secrets);
  }

  /** Replaces the secrets to look for. */
  seek(secrets: readonly string[]): void {
    // A private key spans lines.
    this.#secrets = [...new Set(secrets.flatMap((secret) => [secret, ...secret.split(LINE_END)]))];
    this.#margin = redactionLookahead(secrets);
  }

  /** Gives the last `limit` of the lines that the text completes. */
  push(text: string, limit: number): string[] {
    const lines = (this.#partial + text).split(LINE_END);
    this.#partial = (lines.pop() ?? "").slice(0, MAX_LINE + this.#margin);
    return lines
      .map((line) => this.#outsideKey(line))
      .slice(-limit)
      .flatMap((line) => this.#clean(line));
  }

  /** Gives up waiting for the end of the last line, unless it stops in what may be a secret. */
  rest(): string[] {
    const partial = this.#partial;
    if (this.#secrets.some((secret) => endsWithStartOf(partial, secret))) return [];
    this.#partial = "";
    return this.#clean(this.#outsideKey(partial));
  }

  /** Only the first line of a private key says what it is. */
  #outsideKey(line: string): string {
    const shown = this.#keyLines-- > 0 ? REDACTED : line;
    const edge = line.includes("PRIVATE KEY") ? line.match(KEY_EDGE)?.at(-1) : undefined;
    if (edge) this.#keyLines = edge.includes("BEGIN") && line.trimEnd().endsWith(edge) ? MAX_KEY_LINES : 0;
    return shown;
  }

  #clean(line: string): string[] {
    const kept = line.slice(0, MAX_LINE + this.#margin);
    const text = redact(stripVTControlCharacters(kept).replace(CONTROL, ""), this.#secrets);
    const wasCut = kept.length === MAX_LINE + this.#margin;
    // The cut may have fallen within a secret, whose first part would not be recognised.
    const end = Math.max(0, Math.min(MAX_LINE, text.length - (wasCut ? this.#margin : 0)));
    if (wasCut || end < text.length) return [`${text.slice(0, end)} [clipped]`];
    return text.trim() ? [text] : [];
  }
}

const FLUSH_DELAY_MS = 500;

/** What one deployment of a server has printed that is not stored yet. */
interface Output {
  server: string;
  printed: PrintedLines;
  /** The lists of secrets that `printed` was last given. */
  secrets: (readonly string[])[];
  waiting: Omit<LogLine, "position">[];
  /** Whether it has printed since the last flush. */
  active: boolean;
}

function keep(output: Output, lines: readonly string[]): void {
  const at = Date.now();
  for (const text of lines) output.waiting.push({ at, text });
  if (output.waiting.length > 2 * LINES_KEPT) output.waiting = output.waiting.slice(-LINES_KEPT);
}

/** Writes in batches, off the call path. What the store refuses is dropped. */
export class ServerLogs {
  readonly #unflushed = new Set<Output>();
  #timer: NodeJS.Timeout | undefined;
  #writing: Promise<void> | undefined;
  #closed = false;

  constructor(
    private readonly store: Pick<ServerLogStore, "append">,
    private readonly secrets: Pick<Secrets, "known">,
  ) {}

  /** Gives a listener for one server. Its replacement gets another, so that their partial lines never mix. */
  open(): (server: ServerConfig, text: string) => void {
    let output: Output | undefined;
    return (server, text) => {
      output ??= { server: server.name, printed: new PrintedLines([]), secrets: [], waiting: [], active: true };
      const secrets = [server.secrets, this.secrets.known()];
      if (secrets.some((list, at) => list !== output?.secrets[at])) output.printed.seek(secrets.flat());
      output.secrets = secrets;
      output.active = true;
      this.#unflushed.add(output);
      keep(output, output.printed.push(text, LINES_KEPT));
      this.#flushSoon();
    };
  }

  async flush(): Promise<void> {
    while (this.#writing) await this.#writing;
    this.#writing = this.#write().finally(() => {
      this.#writing = undefined;
    });
    await this.#writing;
  }

  close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    return this.flush();
  }

  #flushSoon(): void {
    if (this.#closed) return;
    this.#timer ??= setTimeout(async () => {
      await this.flush();
      this.#timer = undefined;
      if (this.#unflushed.size > 0) this.#flushSoon();
    }, FLUSH_DELAY_MS).unref();
  }

  async #write(): Promise<void> {
    for (const output of [...this.#unflushed]) {
      if (!output.active || this.#closed) {
        keep(output, output.printed.rest());
        this.#unflushed.delete(output);
      }
      output.active = false;
      const lines = output.waiting.splice(0).slice(-LINES_KEPT);
      if (lines.length > 0) await this.store.append(output.server, lines).catch(() => {});
    }
  }
}
