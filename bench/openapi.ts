import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { loadConfig } from "../src/config/load.js";
import { ownerCaller } from "../src/domain/caller.js";
import type { Gateway } from "../src/gateway.js";
import { openGateway } from "../src/gateway.js";
import { messageOf } from "../src/lib/errors.js";
import { silentLog } from "../src/lib/log.js";
import { argumentsFor, faultIn, operationsIn, type Received } from "./support/github-calls.js";
import { githubSpec } from "./support/github-spec.js";
import { printTable } from "./support/report.js";

const TOKEN = "bench-token";
const owner = ownerCaller("library");

/** Model-written, before any was tried. */
const NEEDS = {
  "open an issue in a repository": "issues_create",
  "merge a pull request": "pulls_merge",
  "list the commits on a branch": "repos_list_commits",
  "read a file from a repository": "repos_get_content",
  "star a repository": "activity_star_repo_for_authenticated_user",
  "trigger a workflow by hand": "actions_create_workflow_dispatch",
  "who am I logged in as": "users_get_authenticated",
  "fork a repository": "repos_create_fork",
  "publish a new release": "repos_create_release",
  "search for code": "search_code",
  "add a label to an issue": "issues_add_labels",
  "invite someone to the organization": "orgs_create_invitation",
  "which files does this pull request change": "pulls_list_files",
  "download the logs of a failed job": "actions_download_job_logs_for_workflow_run",
  "mark my notifications as read": "activity_mark_notifications_as_read",
  "list Dependabot alerts for a repository": "dependabot_list_alerts_for_repo",
  "create a gist": "gists_create",
  "compare two branches": "repos_compare_commits",
  "how much of my rate limit is left": "rate_limit_get",
  "comment on an issue": "issues_create_comment",
};

async function timed<T>(work: () => Promise<T> | T): Promise<[T, number]> {
  const start = performance.now();
  return [await work(), performance.now() - start];
}

async function ranksOf(gateway: Gateway): Promise<number[]> {
  const ranks: number[] = [];
  for (const [query, name] of Object.entries(NEEDS)) {
    const { hits } = await gateway.find(owner, { query, limit: 5 });
    ranks.push(hits.findIndex(({ tool }) => tool.name === name));
  }
  return ranks;
}

/** GitHub's REST description: imported, searched, and every operation called on a loopback server. */
export async function openapi(): Promise<void> {
  const spec = githubSpec();
  let received: Received | undefined;
  const server = createServer(async (request, response) => {
    received = { method: request.method, url: request.url, headers: request.headers, body: await text(request) };
    response.writeHead(204).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const folder = mkdtempSync(join(tmpdir(), "toolcaddy-bench-"));
  const configFile = join(folder, "config.json");
  const github = { type: "openapi", spec, url, auth: { type: "bearer", token: TOKEN } };
  const config = { mcpServers: { github }, policy: { privileged: "allow", destructive: "allow" } };
  writeFileSync(configFile, JSON.stringify(config));
  const open = async () =>
    openGateway({ config: await loadConfig(configFile), dataDir: folder, log: silentLog, oneShot: true });

  const [document, parseMs] = await timed(() => JSON.parse(readFileSync(spec, "utf8")));
  const first = await open();
  const [, importMs] = await timed(() => first.sync());
  const [, refreshMs] = await timed(() => first.sync());
  const statuses = first.catalog.inventory().map(({ status }) => status);
  await first.close();
  // So that the operations which the scanner holds are called and searched too.
  writeFileSync(configFile, JSON.stringify({ ...config, screening: { hold: "none" } }));
  const [gateway, startMs] = await timed(open);
  try {
    const tools = new Map(gateway.catalog.inventory().map((tool) => [tool.name, tool]));
    const operations = operationsIn(document);
    const faults: string[] = [];
    let wellFormed = 0;
    for (const operation of operations) {
      const tool = tools.get(operation.id.replace(/\W+/g, "_"));
      const args = tool ? argumentsFor(tool.inputSchema) : {};
      const fault = await gateway
        .call(owner, { name: tool?.id ?? operation.id, arguments: args })
        .then(() => faultIn(received, operation, args, TOKEN), messageOf);
      if (fault) faults.push(`${operation.id}: ${fault}`);
      else wellFormed++;
      received = undefined;
    }
    const count = (status: string) => statuses.filter((one) => one === status).length;
    printTable("GitHub's REST description", [
      {
        Operations: operations.length,
        Active: count("active"),
        Invalid: count("invalid"),
        Quarantined: count("quarantined"),
        "Calls well formed": wellFormed,
      },
    ]);
    const times = {
      "Read and parse it alone": parseMs,
      Import: importMs,
      "Unchanged sync": refreshMs,
      "Warm start": startMs,
    };
    printTable(
      "Its cost",
      Object.entries(times).map(([Step, ms]) => ({ Step, ms, "Times a parse": ms / parseMs })),
    );
    for (const fault of faults) console.log(fault);
    if (faults.length > 0) process.exitCode = 1;

    await gateway.search.warm();
    await gateway.search.preload();
    const ranks = await ranksOf(gateway);
    const within = (limit: number) => ranks.filter((rank) => rank >= 0 && rank < limit).length;
    printTable("Searching it", [{ Needs: ranks.length, First: within(1), "In the first five": within(5) }]);
  } finally {
    await gateway.close();
    server.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
