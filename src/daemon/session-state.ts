/** What a relay remembers of its client's MCP session, so that it can go on with a new process if the old one ends. */
import { parseJson, stringifyJson } from "../lib/json/exact.js";
import { asObject, type JsonObject } from "../lib/json/values.js";

const INTERNAL_ERROR = -32603;
const OWN_ID = "toolcaddy-relay-";
const LIST = /^(tools|prompts|resources)\/list$/;
/** Requests that only open a session, and so are safe to send again. */
const OPENING = new Set<unknown>(["initialize", "server/discover"]);

const LOST = {
  code: INTERNAL_ERROR,
  message:
    "Toolcaddy's shared process ended before it answered. The request may have run, and was not sent again. " +
    "Check its effect before you repeat it.",
};

const toLine = (message: JsonObject) => `${stringifyJson({ jsonrpc: "2.0", ...message })}\n`;

/** A line that is no message passes as it is, for the gateway to refuse. */
function readMessage(line: Buffer): JsonObject {
  try {
    return asObject(parseJson(line.toString()));
  } catch {
    return {};
  }
}

/** How much of each end of a long line is read for its id. */
const EDGE_BYTES = 256;
const ID = String.raw`"id":(-?\d+|"[^"\\]*")`;
const ID_FIRST = new RegExp(String.raw`^\{"jsonrpc":"2\.0",${ID},"result":`);
const ID_LAST = new RegExp(String.raw`,${ID}\}\n?$`);
const VERSION = String.raw`(?:"jsonrpc":"2\.0",)?`;
const CALL_START = new RegExp(String.raw`^\{${VERSION}(?:${ID},)?${VERSION}"method":"tools/call",`);

const idAtEnd = (line: Buffer) => ID_LAST.exec(line.subarray(-EDGE_BYTES).toString())?.[1];

/** Of a long call too only the id matters, and the usual clients write that at one end or the other. */
function readClientMessage(line: Buffer): JsonObject {
  const start = line.length > 2 * EDGE_BYTES && CALL_START.exec(line.toString("utf8", 0, EDGE_BYTES));
  const id = start && (idAtEnd(line) ?? start[1]);
  return id ? { id: parseJson(id), method: "tools/call" } : readMessage(line);
}

/** Of a long result from the gateway only the id matters, and the gateway writes that at one end or the other. */
function readGatewayMessage(line: Buffer): JsonObject {
  if (line.length <= 2 * EDGE_BYTES) return readMessage(line);
  const start = line.toString("utf8", 0, EDGE_BYTES);
  const id = start.startsWith('{"result":') ? idAtEnd(line) : ID_FIRST.exec(start)?.[1];
  return id === undefined ? readMessage(line) : { id: parseJson(id), result: {} };
}

export class SessionState {
  /** How many processes the session has lost. */
  #losses = 0;
  /** The client's requests that await an answer, by id. Only those that set something up are kept whole. */
  readonly #unanswered = new Map<unknown, JsonObject | undefined>();
  /** The gateway's requests that await an answer: its own id for each, by the id that the client saw. */
  readonly #questions = new Map<unknown, unknown>();
  /** The requests that made the session what it is, by what each set. */
  readonly #settings = new Map<string, JsonObject>();
  #initialize: JsonObject | undefined;
  /** A modern client's listen streams, by id. */
  readonly #streams = new Map<unknown, { request: JsonObject; acknowledged: boolean }>();
  #onInitialized: (() => void) | undefined;

  /** Until a process is lost, no line needs changing, so each can be sent on first and noted while it travels. */
  get isIntact(): boolean {
    return this.#losses === 0;
  }

  /** Notes a line from the client. Returns what to send on, if anything. */
  fromClient(line: Buffer): Buffer | string | undefined {
    const message = readClientMessage(line);
    const { id, method } = message;
    if (typeof method !== "string") return id === undefined ? line : this.#answerToQuestion(message, line);
    if (method === "notifications/cancelled") {
      const { requestId } = asObject(message.params);
      this.#unanswered.delete(requestId);
      this.#streams.delete(requestId);
    } else if (typeof id !== "string" && typeof id !== "number") return line;
    else if (method === "subscriptions/listen") this.#streams.set(id, { request: message, acknowledged: false });
    else this.#unanswered.set(id, method === "tools/call" ? undefined : message);
    return line;
  }

  /** Notes a line from the gateway. Returns what to give the client, if anything. */
  fromGateway(line: Buffer): Buffer | string | undefined {
    const message = readGatewayMessage(line);
    const { id, method } = message;
    if (method === undefined) return this.#noteAnswer(message) ? line : undefined;
    if (id !== undefined) {
      const shown = this.#questionId(id);
      this.#questions.set(shown, id);
      return shown === id ? line : toLine({ ...message, id: shown });
    }
    const params = asObject(message.params);
    if (method === "notifications/cancelled" && !this.#streams.delete(params.requestId)) {
      const requestId = this.#questionId(params.requestId);
      if (this.#questions.delete(requestId)) return toLine({ ...message, params: { ...params, requestId } });
    }
    if (method !== "notifications/subscriptions/acknowledged") return line;
    const stream = this.#streams.get(asObject(params._meta)["io.modelcontextprotocol/subscriptionId"]);
    if (stream?.acknowledged) return undefined;
    if (stream) stream.acknowledged = true;
    return line;
  }

  /** The process has gone. Returns what to tell the client: its requests have failed, and its questions are void. */
  lose(): string {
    this.#losses++;
    const lines = [...this.#questions.keys()].map((requestId) =>
      toLine({ method: "notifications/cancelled", params: { requestId } }),
    );
    this.#questions.clear();
    for (const [id, request] of this.#unanswered) {
      if (OPENING.has(request?.method)) continue;
      this.#unanswered.delete(id);
      lines.push(toLine({ id, error: LOST }));
    }
    return lines.join("");
  }

  /** Brings a new process to where the last one was. Resolves to what to tell the client, whose lists may be stale. */
  async restore(send: (line: string) => void): Promise<string> {
    if (this.#initialize) {
      await new Promise<void>((resolve) => {
        this.#onInitialized = resolve;
        send(toLine({ ...this.#initialize, id: `${OWN_ID}initialize` }));
      });
      send(toLine({ method: "notifications/initialized" }));
      for (const [setting, request] of this.#settings) send(toLine({ ...request, id: OWN_ID + setting }));
    }
    for (const request of this.#unanswered.values()) if (request) send(toLine(request));
    for (const { request } of this.#streams.values()) send(toLine(request));
    const lists = this.#initialize ? [...this.#settings.keys()].filter((setting) => LIST.test(setting)) : [];
    return lists.map((list) => toLine({ method: `notifications/${list}_changed` })).join("");
  }

  /** Each process counts its questions from zero. A late yes to an old one must not be taken for a new one's answer. */
  #questionId(id: unknown): unknown {
    return this.#losses === 0 ? id : `${OWN_ID}${this.#losses}-${id}`;
  }

  #answerToQuestion(answer: JsonObject, line: Buffer): Buffer | string | undefined {
    const id = this.#questions.get(answer.id);
    this.#questions.delete(answer.id);
    if (this.#losses === 0) return line;
    return id === undefined ? undefined : toLine({ ...answer, id });
  }

  /** Returns whether the answer is the client's, and not the relay's own. */
  #noteAnswer({ id, result }: JsonObject): boolean {
    if (id === `${OWN_ID}initialize`) this.#onInitialized?.();
    const request = this.#unanswered.get(id);
    if (request && result) this.#noteSetting(request);
    const awaited = this.#unanswered.delete(id) || this.#streams.delete(id);
    return awaited || !String(id).startsWith(OWN_ID);
  }

  #noteSetting(request: JsonObject): void {
    const method = String(request.method);
    const { uri } = asObject(request.params);
    if (method === "initialize") this.#initialize = request;
    else if (method === "logging/setLevel") this.#settings.set(method, request);
    // A legacy client hears of changes to a list only once it has read one.
    else if (LIST.test(method)) this.#settings.set(method, { method });
    else if (method === "resources/subscribe") this.#settings.set(`subscribe ${uri}`, request);
    else if (method === "resources/unsubscribe") this.#settings.delete(`subscribe ${uri}`);
  }
}
