import type { Gateway } from "../gateway.js";
import { GatewayError } from "../lib/errors.js";

/** Embeds what is missing. A model out of reach is no failure, as search goes on by keyword: this returns why. */
export async function warmUp(gateway: Gateway): Promise<string | undefined> {
  try {
    await gateway.search.warm();
    return undefined;
  } catch (error) {
    if (!(error instanceof GatewayError && error.code === "model_unavailable")) throw error;
    return [error.message, error.hint].filter(Boolean).join(" ");
  }
}
