import { CredentialError } from "../../access/credentials/credential.js";
import { GatewayError } from "../../lib/errors.js";
import type { Contact } from "../source.js";
import { type Access, send } from "./exchange.js";

const GATEWAY_FAILURES = [502, 503, 504];

/**
 * Asks for the headers of a service's base address, which runs none of its tools. That address is seldom a route, so
 * nearly any status shows that the service is there. Without the credential of a call, a refusal is to be expected.
 */
export async function reachAddress(url: URL, access: Access, signal: AbortSignal, asACall: boolean): Promise<Contact> {
  const { response } = await send({ method: "HEAD", url, headers: new Headers() }, access, signal, 0);
  const { status } = response;
  const answer = `Server "${access.keyring.target.name}" answered HTTP ${status} at its base address.`;
  if (GATEWAY_FAILURES.includes(status))
    throw new GatewayError("upstream_unavailable", answer, { symptom: "server_failing" });
  if (status === 401 && asACall) throw new CredentialError("login_required", answer);
  // Some API gateways answer 403 for any path that is no route.
  const doubted = status === 500 || (status === 403 && asACall);
  return { reached: true, doubt: doubted ? `${answer} Its calls may be refused too.` : undefined };
}
