import { trustFault } from "../../access/network/fetch.js";
import { GatewayError, messageOf, rootCause } from "../../lib/errors.js";
import { Fault, SAFE_TO_REPEAT } from "../guards/fault.js";
import { symptomOfNetwork } from "../symptoms.js";
import { statusLine } from "./reply.js";

const NEVER_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT|ERR_TLS_CERT_ALTNAME_INVALID|CERT_\w+)$/;
const MAX_QUOTE_LENGTH = 500;

const outcome = (mayHaveRun: boolean, details: object = {}) => ({
  hint: mayHaveRun ? "It may have run: check before you repeat it." : SAFE_TO_REPEAT,
  details: { may_have_run: mayHaveRun, ...details },
});

/** For what `fetch` threw. `acted` says that the server has answered an earlier hop, and may have done the work. */
export function networkFailure(server: string, error: unknown, acted: boolean): GatewayError {
  if (error instanceof GatewayError) {
    const { code, message, hint, details, symptom } = error;
    const mayHaveRun = acted || (details.may_have_run !== false && code !== "address_forbidden");
    if (!acted && details.may_have_run === false) return error;
    const told = new GatewayError(code, message, { hint, details: { ...details, may_have_run: mayHaveRun }, symptom });
    return code === "upstream_unavailable" ? new Fault("transient", told) : told;
  }
  const cause = rootCause(error);
  const code = cause instanceof Error && "code" in cause ? String(cause.code) : "";
  const distrust = trustFault(code);
  const message = `Server "${server}" could not be reached: ${distrust ?? `${messageOf(cause)}.`}`;
  const mayHaveRun = acted || !(distrust || NEVER_CONNECTED.test(code));
  const symptom = symptomOfNetwork(cause);
  return new Fault("transient", new GatewayError("upstream_unavailable", message, { ...outcome(mayHaveRun), symptom }));
}

/** 501 and 505 say what the server will never do, which is an answer like a 4xx. */
export const isFailure = (status: number) => status === 429 || (status >= 500 && status !== 501 && status !== 505);

function waitAskedFor(header: string | null): number | undefined {
  const waitMs = /^\d+$/.test(header ?? "") ? Number(header) * 1000 : Date.parse(header ?? "") - Date.now();
  return Number.isFinite(waitMs) ? Math.max(0, waitMs) : undefined;
}

/** A 429 is no `Fault`: it is about one account, and a quick retry would only prolong it. */
export function statusFailure(server: string, response: Response, body: string, acted: boolean): GatewayError {
  const { status, headers } = response;
  const quote = body.replace(/\s+/g, " ").trim().slice(0, MAX_QUOTE_LENGTH);
  const message = `Server "${server}" answered ${statusLine(status)}${quote ? `: ${quote}` : "."}`;
  const waitMs = waitAskedFor(headers.get("retry-after"));
  const details = { http_status: status, ...(waitMs !== undefined && { retry_after_ms: waitMs }) };
  if (status !== 429) {
    const code = status === 502 || status === 503 || status === 504 ? "upstream_unavailable" : "upstream_failed";
    return new Fault("transient", new GatewayError(code, message, outcome(true, details)));
  }
  const hint = `Try again ${waitMs ? `in ${Math.ceil(waitMs / 1000)} s` : "later"}.`;
  return new GatewayError("rate_limited", message, { ...outcome(acted, details), ...(!acted && { hint }) });
}
