/** The loopback server that receives the browser's redirect at the end of a login. */
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { GatewayError, messageOf } from "../../lib/errors.js";

const PATH = "/callback";
const HEADERS = { "content-type": "text/plain; charset=utf-8", "cache-control": "no-store", connection: "close" };

export interface Callback {
  params: URLSearchParams;
  /** Shows the outcome in the browser. */
  reply(ok: boolean, text: string): Promise<void>;
}

/** Listens on loopback for the browser's return. A request without the right `state` is refused, and ends nothing. */
export async function awaitRedirect(port: number, state: string) {
  const server = createServer();
  const callback = new Promise<Callback>((resolve) => {
    let arrived = false;
    server.on("request", ({ url = "" }, response) => {
      const params = new URLSearchParams(url.startsWith(`${PATH}?`) ? url.slice(PATH.length) : "");
      const closed = new Promise<void>((done) => response.once("close", done));
      const reply = (ok: boolean, text: string) => {
        response.writeHead(ok ? 200 : 400, HEADERS).end(text);
        return closed;
      };
      if (arrived || params.get("state") !== state) return void reply(false, "This is not the login under way.");
      arrived = true;
      resolve({ params, reply });
    });
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error: unknown) => {
    throw new GatewayError("conflict", `Can't listen for the login's redirect: ${messageOf(error)}.`, {
      hint: 'Free that port, or change "redirect_port".',
    });
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PATH}`,
    callback,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
