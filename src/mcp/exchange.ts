import { CLIENT_CAPABILITIES_META_KEY, LOG_LEVEL_META_KEY, type ServerContext } from "@modelcontextprotocol/server";
import type { InputRequest, Peer } from "../domain/peer.js";
import { unlessCancelled } from "../lib/async.js";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";
import { APPROVAL_KEY, declines, withoutApproval } from "../policy/confirmation/question.js";
import { meetsLogLevel } from "./legacy-peer.js";

interface Question {
  requests: Record<string, InputRequest>;
  /** Only the gateway's own question has this: the key of the calls that it is about. */
  confirms: string | undefined;
  answer(responses: JsonObject): void;
}

/** Work that is begun again, with the answer to the confirmation at which it was ended. */
export interface Resumption {
  confirms: string;
  firstResponses: JsonObject | undefined;
  responses: JsonObject;
}

export type Turn = { result: JsonObject } | { inputRequests: Record<string, InputRequest>; confirms?: string };

/**
 * One piece of work for a modern client, which can only be asked something by having its request answered with
 * `input_required`. So the work may span several requests, and `context` is that of the one now open.
 */
export class Exchange implements Peer {
  readonly era = "modern";
  readonly capabilities: JsonObject;
  readonly logLevel: string | undefined;
  readonly stop = new AbortController();
  readonly hasDeclined: boolean;
  /** The `inputResponses` of its first request. */
  readonly firstResponses: JsonObject | undefined;
  context: ServerContext | undefined;
  readonly #questions: Question[] = [];
  #resumption: Resumption | undefined;
  #onQuestion = () => {};
  readonly #outcome: Promise<Turn>;

  constructor(
    readonly client: object,
    context: ServerContext,
    work: (exchange: Exchange) => Promise<JsonObject>,
    resumption?: Resumption,
  ) {
    this.#resumption = resumption;
    const { [CLIENT_CAPABILITIES_META_KEY]: capabilities, [LOG_LEVEL_META_KEY]: level }: JsonObject =
      context.mcpReq.envelope ?? {};
    this.capabilities = isJsonObject(capabilities) ? capabilities : {};
    this.logLevel = typeof level === "string" ? level : undefined;
    this.context = context;
    this.hasDeclined = resumption !== undefined && declines(resumption.responses);
    this.firstResponses = resumption ? resumption.firstResponses : context.mcpReq.inputResponses;
    this.#outcome = work(this).then((result) => ({ result }));
  }

  ask(requests: Record<string, InputRequest>, signal: AbortSignal | undefined, confirms?: string): Promise<JsonObject> {
    const resumption = this.#resumption;
    this.#resumption = undefined;
    // If a tool has changed meanwhile, the user is asked again.
    if (resumption && resumption.confirms === confirms) return Promise.resolve(resumption.responses);
    const answered = new Promise<JsonObject>((answer) => this.#questions.push({ requests, confirms, answer }));
    this.#onQuestion();
    return unlessCancelled(answered, AbortSignal.any([this.stop.signal, signal ?? []].flat()));
  }

  notify(method: string, params: JsonObject): void {
    const wanted =
      method === "notifications/message" && this.logLevel !== undefined && meetsLogLevel(params.level, this.logLevel);
    if (wanted) this.context?.mcpReq.notify({ method, params }).catch(() => {});
  }

  /** Takes the client's answers to the question that it was last given. */
  answer(responses: JsonObject): void {
    const question = this.#questions.shift();
    // A client may repeat its earlier answers, and the one to the gateway's own question is not for a server.
    question?.answer(APPROVAL_KEY in question.requests ? responses : withoutApproval(responses));
  }

  /** Ends work that waits for a confirmation, as if the client could not be asked. */
  async leaveUnanswered(): Promise<void> {
    this.answer({});
    await this.#outcome.catch(() => {});
  }

  /** Serves one request: until the work ends, or has a question. */
  async turn(context: ServerContext): Promise<Turn> {
    const { signal } = context.mcpReq;
    const cancel = () => this.stop.abort();
    this.context = context;
    signal.addEventListener("abort", cancel);
    const asked = new Promise<Turn>((resolve) => {
      this.#onQuestion = () => {
        const [question] = this.#questions;
        if (question) resolve({ inputRequests: question.requests, confirms: question.confirms });
      };
    });
    this.#onQuestion();
    try {
      return await Promise.race([this.#outcome, asked]);
    } finally {
      signal.removeEventListener("abort", cancel);
      this.context = undefined;
    }
  }
}
