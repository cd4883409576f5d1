import type { Secrets } from "../../access/credentials/secrets.js";
import type { ServerConfig } from "../../config/config.js";
import { LINES_KEPT, type LogLine, type ServerLogStore } from "../../store/server-logs.js";
import { PrintedLines } from "./printed-lines.js";

const FLUSH_DELAY_MS = 500;

interface Heard {
  printed: PrintedLines;
  /** The secrets that `printed` has been told of. */
  known?: readonly string[];
  waiting: Omit<LogLine, "position">[];
  /** Whether it has printed since the last flush. */
  active: boolean;
}

/** Keeps what servers print in the store, in batches, off the call path. What the store refuses is dropped. */
export class ServerLogs {
  private readonly heard = new WeakMap<ServerConfig, Heard>();
  private readonly unsettled = new Set<ServerConfig>();
  private timer: NodeJS.Timeout | undefined;
  private writing: Promise<void> | undefined;
  private closed = false;

  constructor(
    private readonly store: Pick<ServerLogStore, "append">,
    private readonly secrets: Pick<Secrets, "known">,
  ) {}

  readonly hear = (server: ServerConfig, text: string): void => {
    const heard: Heard = this.heard.get(server) ?? {
      printed: new PrintedLines([]),
      waiting: [],
      active: true,
    };
    this.heard.set(server, heard);
    const known = this.secrets.known();
    if (known !== heard.known) heard.printed.seek([...server.secrets, ...known]);
    heard.known = known;
    this.unsettled.add(server);
    heard.active = true;
    this.keep(heard, heard.printed.push(text, LINES_KEPT));
    this.flushSoon();
  };

  async flush(): Promise<void> {
    while (this.writing) await this.writing;
    this.writing = this.write().finally(() => {
      this.writing = undefined;
    });
    await this.writing;
  }

  close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    return this.flush();
  }

  private keep(heard: Heard, lines: readonly string[]): void {
    const at = Date.now();
    for (const text of lines) heard.waiting.push({ at, text });
    if (heard.waiting.length > 2 * LINES_KEPT) heard.waiting = heard.waiting.slice(-LINES_KEPT);
  }

  private flushSoon(): void {
    if (this.closed) return;
    this.timer ??= setTimeout(async () => {
      await this.flush();
      this.timer = undefined;
      if (this.unsettled.size > 0) this.flushSoon();
    }, FLUSH_DELAY_MS).unref();
  }

  private async write(): Promise<void> {
    for (const server of [...this.unsettled]) {
      const heard = this.heard.get(server) as Heard;
      if (!heard.active || this.closed) {
        this.keep(heard, heard.printed.rest());
        this.unsettled.delete(server);
      }
      heard.active = false;
      const lines = heard.waiting.splice(0).slice(-LINES_KEPT);
      if (lines.length > 0) await this.store.append(server.name, lines).catch(() => {});
    }
  }
}
