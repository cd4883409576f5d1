import type { ListedTool } from "../../domain/listing.js";
import type { ToolMetadata } from "../../domain/metadata.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";
import { notSent } from "../guards/fault.js";
import type { Driver } from "../service/driver.js";

export interface ToolFunction extends ListedTool {
  metadata: ToolMetadata;
  run: Driver["invoke"];
}

/** Functions in this process, by their own names. */
export interface FunctionEndpoint {
  kind: "function";
  functions: ReadonlyMap<string, ToolFunction>;
}

export function functionDriver(server: string, { functions }: FunctionEndpoint): Driver {
  return {
    key: fingerprintJson(["function", server]),

    // Whoever changes the functions has them listed again, so a listing never expires.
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
