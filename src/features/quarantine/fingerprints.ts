/** A release names what the operator read, so that nothing can be swapped in between. */
import type { Tool } from "../../domain/tool.js";
import type { Trust } from "../../domain/trust.js";
import { GatewayError } from "../../lib/errors.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";

const MIN_PREFIX = 8;
const PREFIX = new RegExp(`^[0-9a-f]{${MIN_PREFIX},32}$`);

/** The definition's fingerprint, or under a hold, one of both: a release from before the hold must not lift it. */
export const reviewFingerprint = ({ fingerprint }: Tool, { hold }: Trust): string =>
  hold ? fingerprintJson([fingerprint, hold]) : fingerprint;

export function checkFingerprint(tool: Tool, trust: Trust, given: string): void {
  const { id } = tool;
  const { verdicts, hold } = trust;
  const fingerprint = reviewFingerprint(tool, trust);
  const hint = `Review it with "toolcaddy quarantine ${id}", and give the fingerprint that is shown.`;
  if (!PREFIX.test(given)) {
    const message = `A fingerprint is 32 hex digits in lower case, of which at least the first ${MIN_PREFIX} are needed.`;
    throw new GatewayError("request_invalid", message, { hint });
  }
  if (!fingerprint.startsWith(given)) {
    const cause = hold ? `changed, or been held${hold.by ? ` by ${hold.by}` : ""},` : "changed, or been released,";
    throw new GatewayError("conflict", `${id} has ${cause} since the review that showed ${given}.`, { hint });
  }
  if (verdicts.some((other) => other.fingerprint !== fingerprint && other.fingerprint.startsWith(given))) {
    throw new GatewayError("conflict", `More than one definition of ${id} starts with ${given}.`, { hint });
  }
}

type Reviewed = readonly { tool: Tool; fingerprint: string }[];

export const jointFingerprint = (held: Reviewed): string =>
  fingerprintJson(held.map(({ tool, fingerprint }) => `${tool.id} ${fingerprint}`).sort());

/** Only whole, since no earlier ones are kept that could show a prefix to be ambiguous. */
export function checkJointFingerprint(server: string, held: Reviewed, given: string): void {
  if (jointFingerprint(held) === given) return;
  throw new GatewayError("conflict", `That is not the fingerprint of what "${server}" now has in quarantine.`, {
    hint: 'Review it with "toolcaddy quarantine --server NAME", and give the whole fingerprint that is shown last.',
  });
}
