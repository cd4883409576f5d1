import { GatewayError } from "../../../lib/errors.js";
import { fingerprintText } from "../../../lib/json/fingerprint.js";

/**
 * The version is what a write checks, in the store, so a tag holds on every node. The rest covers what a GET shows
 * beside it, such as a release from quarantine.
 */
export const toolEtag = (version: number, body: string) => `"${version}-${fingerprintText(body).slice(0, 16)}"`;

const VERSION_IN_TAG = /^(?:W\/)?"?(\d+)(?:-[0-9a-f]{16})?"?$/;

export function checkPrecondition(id: string, version: number, ifMatch: string | undefined): void {
  const holds = (tag: string) => tag === "*" || Number(VERSION_IN_TAG.exec(tag)?.[1]) === version;
  if (ifMatch === undefined || ifMatch.split(",").some((tag) => holds(tag.trim()))) return;
  throw new GatewayError("precondition_failed", `${id} has changed since it was read: it is at version ${version}.`, {
    hint: "Read it again, and make your change to what you get.",
    details: { registry_version: version },
  });
}
