import { type AccountInfo, accountDocument } from "../../access/credentials/credentials.js";
import { openBrowser } from "../open-browser.js";
import { serverNotes } from "../servers.js";
import { type GlobalOptions, type Report, report } from "../session.js";
import { io } from "../surroundings.js";
import { table } from "../terminal/table.js";
import { counted, localTime, oneLine } from "../terminal/text.js";

interface Options extends GlobalOptions {
  tenant?: string;
  caller?: string;
  scope?: string[];
  browser?: boolean;
}

function listed(accounts: AccountInfo[]): Report {
  const lines = () =>
    table(accounts, [
      { heading: "SERVER", cell: ({ server }) => server },
      { heading: "TENANT", cell: ({ tenant }) => tenant ?? "-" },
      { heading: "CALLER", cell: ({ principal }) => principal ?? "-" },
      { heading: "FROM", cell: ({ origin }) => origin },
      { heading: "SINCE", cell: ({ loggedInAt }) => (loggedInAt ? localTime(loggedInAt) : "-") },
      { heading: "ISSUER", cell: ({ issuer }) => issuer ?? "-" },
    ]);
  return {
    json: () => ({ accounts: accounts.map(accountDocument) }),
    lines: accounts.length > 0 ? lines : () => ["There are no accounts. To log in, run toolcaddy login SERVER."],
  };
}

export function run(options: Options, server: string | undefined): Promise<void> {
  return report(options, async ({ gateway, caller, signal }) => {
    if (server === undefined) return listed(await gateway.credentials.list(caller));
    const onUrl = (url: string) => {
      io().stderr.write(`To log in, open this address in a browser on this machine:\n${url}\n`);
      if (options.browser) openBrowser(url);
    };
    const ref = { server, tenant: options.tenant, principal: options.caller };
    const account = await gateway.credentials.login(caller, ref, { scopes: options.scope, signal, onUrl });
    // A restart proves the login and clears the server's state, but would also end other accounts' connections.
    const known = gateway.servers.list().find(({ name }) => name === server);
    const othersUseIt = account.tenant !== undefined && known?.state === "ready";
    const status = othersUseIt ? known : await gateway.servers.restart(server);
    const ready = status.state === "ready";
    return {
      json: () => accountDocument(account),
      lines: () => [
        oneLine(`Logged in to "${server}"${ready ? `, which has ${counted(status.toolCount, "tool")}` : ""}.`),
        ...serverNotes([status]),
      ],
      failed: !ready,
    };
  });
}

export function logout(options: Options, server: string): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const ref = { server, tenant: options.tenant, principal: options.caller };
    const { revoked } = await gateway.credentials.logout(caller, ref);
    const rest = revoked ? "" : " Its issuer did not revoke the tokens, so end the grant there if that matters.";
    return { json: () => ({ revoked }), lines: () => [oneLine(`Logged out of "${server}".${rest}`)] };
  });
}
