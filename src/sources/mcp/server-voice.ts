import { type Credential, CredentialError } from "../../access/credentials/credential.js";
import type { ServerConfig } from "../../config/config.js";
import { credentialsOf } from "../../config/secrets.js";
import { type ErrorCode, GatewayError } from "../../lib/errors.js";
import { stringifyJson } from "../../lib/json/exact.js";
import { redact, redactExact } from "../../lib/redact.js";
import { Fault, type FaultKind, SAFE_TO_REPEAT } from "../guards/fault.js";
import type { FailureKind, RequestFailure } from "./request-failure.js";

const OUTPUT_KEPT = 8_000;
const OUTPUT_SHOWN = 1_000;
const DATA_SHOWN = 2_000;

const CODES = {
  refused: "upstream_failed",
  bad_answer: "upstream_failed",
  server_error: "upstream_failed",
  dropped: "upstream_unavailable",
  stopped: "upstream_unavailable",
  session_gone: "upstream_unavailable",
  timeout: "upstream_timeout",
  cancelled: "cancelled",
  lost: "upstream_unavailable",
} as const satisfies Record<FailureKind, ErrorCode>;

const FAULTS: Partial<Record<FailureKind, FaultKind>> = {
  timeout: "timeout",
  lost: "exited",
  dropped: "transient",
  server_error: "transient",
};

/** Puts a server's failures into words for its callers: with the end of what it printed, and without its secrets. */
export class ServerVoice {
  private output = "";
  private lists: { supplied: readonly string[] | undefined; certain: string[]; possible: string[] } | undefined;

  constructor(
    private readonly server: Pick<ServerConfig, "name" | "endpoint" | "secrets" | "suppliedCredentials">,
    private readonly credential?: Pick<Credential, "secrets">,
  ) {}

  hear(text: string): void {
    this.output += text;
    // Redacted first, as what a cut leaves of a secret would not be recognised.
    if (this.output.length > 2 * OUTPUT_KEPT) this.output = this.redact(this.output).slice(-OUTPUT_KEPT);
  }

  forget(): void {
    this.output = "";
  }

  /** What the server said, less the credentials that it was given. Nothing else changes. */
  redactExact<T>(said: T): T {
    return redactExact(said, this.secrets().certain);
  }

  withLastWords(how: string): string {
    const lastWords = this.redact(this.output).trim().slice(-OUTPUT_SHOWN);
    return lastWords ? `${this.sentence(how)} Its last output:\n${lastWords}` : this.sentence(how);
  }

  errorFor({ kind, message, mayHaveRun, rpcError, symptom, cause }: RequestFailure): GatewayError {
    if (cause instanceof CredentialError) return cause;
    if (rpcError) {
      const clean = redactExact(rpcError, this.secrets().possible);
      const data = clean.data === undefined ? "" : ` Its data: ${stringifyJson(clean.data).slice(0, DATA_SHOWN)}`;
      return new GatewayError(CODES[kind], this.sentence(message) + data, { details: { upstream_error: clean } });
    }
    const error = new GatewayError(
      CODES[kind],
      kind === "lost" ? this.withLastWords(message) : this.sentence(message),
      {
        hint: mayHaveRun ? "The call was sent, so it may have run: check before you repeat it." : SAFE_TO_REPEAT,
        details: { may_have_run: mayHaveRun },
        symptom,
      },
    );
    const fault = FAULTS[kind];
    return fault ? new Fault(fault, error) : error;
  }

  private sentence(how: string): string {
    return redactExact(`Server "${this.server.name}" ${how.replace(/\.$/, "")}.`, this.secrets().possible);
  }

  /** For what the server printed, or its transport reported. */
  readonly redact = (text: string): string => redact(text, this.secrets().possible);

  /** The same arrays until the credential supplies a new value. */
  private secrets(): { certain: string[]; possible: string[] } {
    const { server, credential } = this;
    const supplied = credential?.secrets;
    if (!this.lists || this.lists.supplied !== supplied) {
      const certain = [...credentialsOf(server.endpoint), ...(server.suppliedCredentials ?? []), ...(supplied ?? [])];
      this.lists = { supplied, certain, possible: [...certain, ...server.secrets] };
    }
    return this.lists;
  }
}
