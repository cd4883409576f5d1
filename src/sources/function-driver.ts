/** The driver for functions that a program registers through the library. */
import type { Keyring } from "../access/credentials/keyring.js";
import type { FunctionEndpoint } from "../domain/invocation.js";
import { fingerprintJson } from "../lib/json/fingerprint.js";
import type { Driver } from "./driver.js";
import { notSent } from "./failures.js";

export function functionDriver({ functions }: FunctionEndpoint, { target }: Keyring): Driver {
  return {
    key: fingerprintJson(["function", target.name]),

    // Registering or removing a function triggers a new listing, so a listing never expires.
    list: async () => ({
      tools: [...functions.values()].map(({ definition }) => definition),
      ttlMs: Number.MAX_SAFE_INTEGER,
    }),

    async invoke(call) {
      const { id, name, fingerprint } = call.tool;
      const current = functions.get(name);
      if (current?.fingerprint === fingerprint) return current.run(call);
      throw notSent("tool_unavailable", `${id} was ${current ? "replaced" : "unregistered"} before the call began.`);
    },
  };
}
