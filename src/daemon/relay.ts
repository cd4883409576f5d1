/** `serve` as a client launches it: it carries messages to the shared process, and outlives that process's end. */
import { PassThrough, type Readable, Writable } from "node:stream";
import { messageOf } from "../lib/errors.js";
import { LIMITS } from "../lib/limits.js";
import { type Ending, type Outputs, RemoteCommand, type Target, writeOrPause } from "./client.js";
import type { CommandStreams } from "./server.js";
import { SessionState } from "./session-state.js";

const NEWLINE = 0x0a;
/** After this many crashes in a minute the window serves itself, so that a fault stays with the window that has it. */
const MAX_CRASHES = 3;
const CRASH_MEMORY_MS = 60_000;

type Backend = Pick<RemoteCommand, "write" | "stop" | "ended">;
type ServeHere = (streams: CommandStreams) => Promise<number>;

/** Serves in this process, behind the relay, which still has the session to restore. */
function localBackend(serveHere: ServeHere, outputs: Outputs): Backend {
  const stdin = new PassThrough();
  const stopper = new AbortController();
  const stdout = new Writable({
    write(line: Buffer, _, done) {
      let paused = false;
      if (line.length > 0) outputs.write(line, { pause: () => (paused = true), resume: done });
      if (!paused) done();
    },
  });
  return {
    write: (input, taken) => (input.length > 0 ? stdin.write(input, taken) : Boolean(stdin.end())),
    stop: (signal) => stopper.abort(signal),
    ended: serveHere({ stdin, stdout, stderr: outputs.stderr, signal: stopper.signal }),
  };
}

/** The client's input, a line at a time. It is held back while there is no backend, or the backend is behind. */
class ClientInput {
  ended = false;
  readonly #waiting: Buffer[] = [];
  #unfinished: Buffer[] = [];
  #lineBytes = 0;
  #backend: Backend | undefined;
  #onInput = () => {};
  readonly #resume = () => this.stdin.resume();

  constructor(
    readonly stdin: Readable,
    readonly session: SessionState,
  ) {
    const end = () => {
      this.#read(Buffer.of(NEWLINE));
      this.ended = true;
      this.#backend?.write("");
    };
    stdin.on("data", (chunk: Buffer) => this.#read(chunk));
    stdin.on("end", end).on("error", end);
  }

  get hasLines(): boolean {
    return this.#waiting.some((line) => line.length > 1);
  }

  /** Resolves when there is a line to send, or never will be. */
  async next(): Promise<void> {
    while (!this.hasLines && !this.ended) {
      await new Promise<void>((resolve) => {
        this.#onInput = resolve;
        this.stdin.resume();
      });
    }
  }

  sendTo(backend: Backend | undefined): void {
    this.#backend = backend;
    if (!backend) return;
    this.stdin.resume();
    this.#flush();
    if (this.ended) backend.write("");
  }

  #read(chunk: Buffer): void {
    for (let start = 0; start < chunk.length; ) {
      const stop = chunk.indexOf(NEWLINE, start) + 1;
      const piece = chunk.subarray(start, stop || chunk.length);
      start += piece.length;
      this.#unfinished.push(piece);
      this.#lineBytes += piece.length;
      // A line over the limit goes on in pieces, for the gateway to refuse.
      if (stop || this.#lineBytes > LIMITS.requestBytes) {
        const pieces = this.#unfinished.splice(0);
        this.#waiting.push(pieces.length === 1 ? piece : Buffer.concat(pieces));
      }
      if (stop) this.#lineBytes = 0;
    }
    this.#flush();
    this.#onInput();
  }

  #flush(): void {
    const backend = this.#backend;
    if (!backend) return void this.stdin.pause();
    const { isIntact } = this.session;
    for (const line of this.#waiting.splice(0)) {
      const sent = isIntact ? line : this.session.fromClient(line);
      if (sent && !backend.write(sent, this.#resume)) this.stdin.pause();
      if (isIntact) this.session.fromClient(line);
    }
  }
}

/** Resolves to the exit status. `serveHere` serves in this process, for when the shared one can't be used. */
export async function relay(target: Target, streams: CommandStreams, serveHere: ServeHere): Promise<number> {
  const { stdout, stderr, signal } = streams;
  const session = new SessionState();
  /** A long message comes in pieces. The client gets none of it until it is whole, as its process may end halfway. */
  let unfinished: Buffer[] = [];
  const outputs: Outputs = {
    stderr,
    write(piece, source) {
      unfinished.push(piece);
      if (piece.at(-1) !== NEWLINE) return;
      const line = unfinished.length === 1 ? piece : Buffer.concat(unfinished);
      unfinished = [];
      const { isIntact } = session;
      if (isIntact) writeOrPause(stdout, line, source);
      const shown = session.fromGateway(line);
      if (shown && !isIntact) writeOrPause(stdout, shown, source);
    },
  };
  const giveUp = (why: unknown) =>
    void stderr.write(`This window runs without the shared process: ${messageOf(why)}.\n`);

  let backend: Backend | undefined = await RemoteCommand.open(target, outputs).catch(giveUp);
  if (!backend) return serveHere(streams);

  const input = new ClientInput(streams.stdin, session);
  let stopping = false;
  const stopped = new Promise<void>((resolve) => {
    const stop = () => {
      stopping = true;
      backend?.stop(String(signal.reason ?? "SIGHUP"));
      resolve();
    };
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    stdout.once("error", stop);
  });

  async function serveWith(current: Backend): Promise<Ending> {
    let ended = false;
    void session
      .restore((line) => current.write(line))
      .then((notices) => {
        if (ended) return;
        if (notices) stdout.write(notices);
        input.sendTo(current);
      });
    const ending = await current.ended;
    ended = true;
    unfinished = [];
    input.sendTo(undefined);
    return ending;
  }

  let crashes: number[] = [];
  for (;;) {
    const ending = await serveWith(backend);
    if (typeof ending === "number") return ending;
    if (stopping) return 0;
    const failures = session.lose();
    if (failures) stdout.write(failures);
    if (ending === "lost") {
      stderr.write("warning: The shared process ended unexpectedly, and this window's servers with it.\n");
      crashes = [...crashes.filter((time) => Date.now() - time < CRASH_MEMORY_MS), Date.now()];
    } else await Promise.race([input.next(), stopped]);
    if (stopping || (input.ended && !input.hasLines)) return failures && !stopping ? 1 : 0;

    const shared: Backend | undefined =
      crashes.length < MAX_CRASHES
        ? await RemoteCommand.open(target, outputs).catch(giveUp)
        : giveUp("it keeps ending");
    backend = shared ?? localBackend(serveHere, outputs);
    if (stopping) backend.stop("SIGHUP");
  }
}
