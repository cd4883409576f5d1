import { SSEClientTransport, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import type { Send } from "../../access/credentials/authorized-fetch.js";
import type { HttpEndpoint } from "../../config/endpoints.js";
import { settlesWithin } from "../../lib/async.js";
import { exactFetch } from "../../lib/transport/exact-http.js";

const GOODBYE_MS = 500;

class StreamableTransport extends StreamableHTTPClientTransport {
  override async close(): Promise<void> {
    await settlesWithin(this.terminateSession(), GOODBYE_MS);
    await super.close();
  }
}

export function httpTransport({ url, headers }: HttpEndpoint, kind: "http" | "sse", send: Send): Transport {
  const fetch: Send = (to, init) => exactFetch(send, to, init);
  const options = { requestInit: { headers }, fetch };
  return kind === "sse"
    ? new SSEClientTransport(new URL(url), options)
    : new StreamableTransport(new URL(url), options);
}
