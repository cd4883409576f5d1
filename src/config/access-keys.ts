/** In a client's file, which must still load, a slip in one of these breaks the server that it would leave open. */
import type { JsonObject } from "../lib/json/values.js";
import { EntryProblem, nearMiss } from "./problems.js";

const ACCESS_KEYS = ["tenants", "required_scopes", "sensitivity"];
const PER_TOOL_OR_CALLER =
  'Set it for a tool in "tool_overrides", or for callers in a profile or at the top of the file.';
/** Ours, but read elsewhere. They are not faults, since another client may have a key of the same name. */
const MISPLACED = {
  scopes: 'Those that its callers need go in "required_scopes", and those for a login in "auth".',
  policy: 'Give its rule under "policy.servers", at the top of the file.',
  rate_limit: PER_TOOL_OR_CALLER,
  quota: PER_TOOL_OR_CALLER,
};

export function checkAccessKeys(raw: JsonObject, warn: (message: string) => void): void {
  for (const key of Object.keys(raw)) {
    const meant = nearMiss(key, ACCESS_KEYS);
    if (meant) {
      throw new EntryProblem(
        `${JSON.stringify(key)} is not read, and would leave the server open to every caller. Did you mean "${meant}"?`,
      );
    }
  }
  for (const [key, advice] of Object.entries(MISPLACED)) if (key in raw) warn(`"${key}" is ignored here. ${advice}`);
}
