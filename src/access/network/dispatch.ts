import type { Agent, buildConnector } from "undici";
import { GatewayError } from "../../lib/errors.js";

type Prepare = (target: buildConnector.Options) => Promise<buildConnector.BuildOptions>;

/** A pool whose every new connection is set up, or refused, by `prepare`. Idle connections keep no process alive. */
export async function createAgent(prepare: Prepare): Promise<Agent> {
  const { Agent, buildConnector } = await import("undici");
  return new Agent({
    connect(target, callback) {
      prepare(target)
        .then((options) => buildConnector(options)(target, callback))
        .catch((error: Error) => callback(error, null));
    },
  });
}

/** Node's own `fetch` and not undici's, so that the reply is of the `Response` class that libraries test for. */
export async function fetchThrough(agent: Agent, ...[input, init]: Parameters<typeof fetch>): Promise<Response> {
  try {
    return await fetch(input, { ...init, dispatcher: agent as unknown as RequestInit["dispatcher"] });
  } catch (error) {
    throw error instanceof Error && error.cause instanceof GatewayError ? error.cause : error;
  }
}
