/** One run of a command: its surroundings, its global options, and how it prints, fails and stops. */
import { constants } from "node:os";
import { resolve } from "node:path";
import type { Readable, Writable } from "node:stream";
import type { WriteStream } from "node:tty";
import { stripVTControlCharacters } from "node:util";
import type { LoadConfigFile } from "../config/load.js";
import { resolveDataDir } from "../config/location.js";
import type { openGateway } from "../gateway.js";
import { asGatewayError, type ErrorCode, GatewayError } from "../lib/errors.js";
import { jsonText, type Line, paint, plainText } from "../operations/text/text.js";

type OutputStream = Writable & Partial<Pick<WriteStream, "isTTY" | "columns" | "hasColors">>;

/** All that a command takes from outside. */
export interface Surroundings {
  env: Record<string, string | undefined>;
  cwd: string;
  stdin: Readable & { isTTY?: boolean };
  stdout: OutputStream;
  stderr: OutputStream;
  /** Stops the command. Its reason may name a signal, such as `SIGTERM`; any other reason counts as `SIGINT`. */
  signal?: AbortSignal;
  /** Opens the command's gateway, for a host that gives it parts of its own. */
  openGateway?: typeof openGateway;
  /** Loads the command's config, for a host that may have loaded it already. */
  loadConfig?: LoadConfigFile;
  /** Present when the command has the process to itself, and so may tune V8 or exit without closing. */
  ownProcess?: { exitAtNextSignal(): void };
}

interface GlobalOptions {
  config?: string;
  dataDir?: string;
  json?: boolean;
  /** False for `--no-daemon`. */
  daemon?: boolean;
  /** The profile whose rights the command has. */
  profile?: string;
}

/** What a command has to say, in both forms. Only the one that is asked for is worked out. */
export interface Report {
  json(): unknown;
  lines(): Line[] | Promise<Line[]>;
  failed?: boolean;
}

export const EXIT = { done: 0, failed: 1, usage: 2 } as const;
const USAGE_CODES: readonly ErrorCode[] = ["config_invalid", "request_invalid"];

/** The status that a shell reports for a command that a signal ended. */
export const exitStatusAfter = (signal: NodeJS.Signals) => 128 + constants.signals[signal];

export class Invocation {
  options: GlobalOptions = {};
  /** Whether the command has promised to end by itself when it is told to stop. */
  handlesStop = false;
  readonly signal: AbortSignal;
  /** Resolves when the command is told to stop. */
  readonly stopped: Promise<NodeJS.Signals>;

  constructor(readonly io: Surroundings) {
    const { signal = new AbortController().signal } = io;
    this.signal = signal;
    this.stopped = new Promise((settle) => {
      const onStop = () => settle(Object.hasOwn(constants.signals, signal.reason) ? signal.reason : "SIGINT");
      if (signal.aborted) onStop();
      else signal.addEventListener("abort", onStop, { once: true });
    });
  }

  get dataDir(): string {
    return resolveDataDir(this.options.dataDir, this.io);
  }

  get stdin(): Surroundings["stdin"] {
    return this.io.stdin;
  }

  path(given: string): string {
    return resolve(this.io.cwd, given);
  }

  /** Text for a stream: it keeps its colours only on a terminal that wants them. */
  styled(text: string, stream: OutputStream): string {
    return stream.isTTY && stream.hasColors?.(this.io.env) ? text : stripVTControlCharacters(text);
  }

  print(lines: readonly Line[], stream = this.io.stdout): void {
    const width = stream.columns || Number(this.io.env.COLUMNS) || Number.POSITIVE_INFINITY;
    const texts = lines.map((line) => {
      if (typeof line === "string") return this.styled(line, stream);
      if ("fit" in line) return this.styled(line.fit(width).join("\n"), stream);
      return stream.isTTY ? plainText(line.verbatim) : line.verbatim;
    });
    if (texts.length > 0) stream.write(`${texts.join("\n")}\n`);
  }

  /** A report in the form that was asked for. */
  async render({ json, lines }: Report): Promise<Line[]> {
    return this.options.json ? [jsonText(await json())] : lines();
  }

  /** Prints a report, and returns the exit status. */
  async report(report: Report): Promise<number> {
    this.print(await this.render(report));
    return report.failed ? EXIT.failed : EXIT.done;
  }

  /** The one place where an error becomes a message and an exit status. */
  fail(error: unknown): number {
    const { code, message, hint, details } = asGatewayError(error);
    const text = plainText([message, hint].filter(Boolean).join("\n"));
    if (this.options.json) this.print([jsonText({ error: { code, message, hint, details } })]);
    else this.print([`${paint.red("error:")} ${text}`], this.io.stderr);
    return USAGE_CODES.includes(code) ? EXIT.usage : EXIT.failed;
  }

  failAsStopped(signal: NodeJS.Signals): number {
    this.fail(new GatewayError("cancelled", `Stopped by ${signal}.`));
    return exitStatusAfter(signal);
  }
}
