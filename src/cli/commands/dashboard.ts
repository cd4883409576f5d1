import { isPortTaken, serveHttp } from "../../http/server.js";
import { CODE_MINUTES, SignInLinks } from "../../policy/identity/admin-token.js";
import { openBrowser } from "../open-browser.js";
import { type GlobalOptions, withSession } from "../session.js";
import { jsonText, printLines } from "../terminal/output.js";

interface DashboardOptions extends GlobalOptions {
  port?: number;
  open: boolean;
}

/** The same each time where it can be, since a browser keeps bookmarks and the theme by port. */
const USUAL_PORT = 7412;

export function run(options: DashboardOptions): Promise<void> {
  return withSession(options, { oneShot: false }, async ({ gateway, dataDir, log, stopped }) => {
    const links = new SignInLinks(() => {
      log.info("That link had been used, or had expired. Here is another:");
      printLink();
    });
    const listen = (port: number) => serveHttp(gateway, { host: "127.0.0.1", port, dataDir, log, links });
    const { url, close } = await listen(options.port ?? USUAL_PORT).catch((error) =>
      options.port === undefined && isPortTaken(error) ? listen(0) : Promise.reject(error),
    );

    function printLink(): string {
      const link = `${url}/#code=${links.newCode()}`;
      printLines([options.json ? jsonText({ url, link }, 0) : link]);
      return link;
    }

    const { file } = gateway.config;
    log.info(`Serving the dashboard${file ? ` for ${file}` : ""} until Ctrl-C.`);
    log.info(`This link signs you in once, within ${CODE_MINUTES} minutes:`);
    const link = printLink();
    if (options.open) openBrowser(link);
    await stopped;
    await close();
  });
}
