import { mkdir } from "node:fs/promises";
import type { Gateway, GatewayOptions } from "./api.js";
import { createCalls } from "./calls/call.js";
import { withTrueReasons } from "./calls/concealment.js";
import { createDelegations } from "./calls/delegation/delegations.js";
import { Catalog, withVariants } from "./catalog/catalog.js";
import { followCatalog } from "./catalog/follow.js";
import { Sync } from "./catalog/sync.js";
import { createViews } from "./catalog/view.js";
import { cacheDir } from "./config/paths.js";
import { createAnalytics } from "./insight/analytics/analytics.js";
import { createAuditLog } from "./insight/audit-log.js";
import { createRecorder } from "./insight/recorder.js";
import { createProblemReports } from "./insight/reports/reports.js";
import { createSpool } from "./insight/spool.js";
import { createWorkbench } from "./insight/workbench.js";
import { redactingLog } from "./log.js";
import { createEmbedder } from "./models/providers.js";
import { createTokenCounter } from "./models/token-counter.js";
import { createOfferings } from "./offerings/offerings.js";
import { createVetting } from "./offerings/vetting.js";
import { createInstanceReports } from "./operation/instances.js";
import { createOperations } from "./operation/operations.js";
import { createReadiness } from "./operation/readiness.js";
import { createReload } from "./operation/reload.js";
import { ServerLogs } from "./operation/server-logs.js";
import { keyMismatch } from "./operation/shared-keys.js";
import { openWorkspace } from "./operation/workspace.js";
import { createApprovals } from "./policy/approvals.js";
import { ownerOn } from "./policy/caller.js";
import { createIdentity } from "./policy/identity/identity.js";
import { createPolicy } from "./policy/policy.js";
import { createQuarantine } from "./policy/quarantine/quarantine.js";
import { createScreen } from "./policy/quarantine/screen.js";
import { strayRules, warnOfStrayRules } from "./policy/stray-rules.js";
import { Functions } from "./registry/functions.js";
import { Roster } from "./registry/roster.js";
import { watchLeases } from "./registry/servers/lease-watch.js";
import { createRegistration } from "./registry/servers/registration.js";
import { SealedEntries } from "./registry/servers/sealed-entries.js";
import { createSqlNode, leftToWorker } from "./registry/sql/sql-node.js";
import { createTags } from "./registry/tags/tags.js";
import { createRegistry } from "./registry/tools/registry.js";
import { createCompare } from "./search/compare.js";
import { createEngine } from "./search/engine.js";
import { createFind } from "./search/find.js";
import { Learner } from "./search/learning/learner.js";
import { createPrecounter } from "./search/reply/precount.js";
import { createProvision } from "./search/reply/provision.js";
import { createCredentials } from "./sources/credentials/credentials.js";
import { Sealer } from "./sources/credentials/sealer.js";
import { createSecrets } from "./sources/credentials/secrets.js";
import { HealthChecks } from "./sources/health/health-checks.js";
import { createEgress } from "./sources/network/egress.js";
import { sourceOpener } from "./sources/open-source.js";
import { Residence } from "./sources/peer.js";
import { hideFromSandboxes } from "./sources/sandbox/mounts.js";
import { createFollowers } from "./store/followers.js";

const PRUNE_CHECK_MS = 60_000;

/** The one place that wires the parts together. Resolves when the stored catalog is loaded, having launched nothing. */
export async function openGateway(options: GatewayOptions): Promise<Gateway> {
  const { config, dataDir, onProgress, oneShot = false } = options;
  const secrets = createSecrets({ config });
  const log = redactingLog(options.log, secrets.known);
  const store = await openWorkspace(config, dataDir, log);
  // Keys may be put there later, and a sandbox can hide only a folder that exists.
  if (config.databaseUrl) await mkdir(dataDir, { recursive: true, mode: 0o700 }).catch(() => {});
  hideFromSandboxes(dataDir, config.file);
  const embedder = options.embedder ?? createEmbedder(config.embeddings, { cacheDir: cacheDir(), log, onProgress });
  const learner = new Learner({ config, store, embedder });
  const followers = createFollowers(store, log);
  const { follow } = followers;
  follow("everything", () => learner.reload(undefined));
  follow("learning", (toolId) => learner.reload(toolId || undefined));
  const recorder = createRecorder(
    store.events,
    (event) => learner.observe(event),
    createSpool(dataDir, store),
    secrets,
  );
  const egress = createEgress({ config, secrets });
  const requireCurrent = () => store.outage.requireWithin(config.maxOutageSeconds);
  const basics = { config, dataDir, log, store, requireCurrent, follow, recorder, secrets, egress };

  const credentials = createCredentials(basics);
  const catalog = new Catalog(config.servers, config);
  const residence = new Residence();
  const serverLogs = new ServerLogs(store.serverLogs, secrets);
  const checks = new HealthChecks({ ...basics, catalog });
  const sync = new Sync({
    ...basics,
    servers: config.servers,
    catalog,
    checks,
    openSource: sourceOpener({ ...basics, catalog, checks, oneShot, residence, credentials }),
    onProgress,
    needsServer: options.needsServer,
    onOutput: serverLogs.hear,
  });
  const policy = createPolicy({ config, catalog });
  const vetting = createVetting({ config, catalog, log });
  const view = createViews({ config, catalog, policy, vetting });
  const sealer = new Sealer(dataDir);
  const sealed = new SealedEntries(sealer, config.workspace);
  const keyWarnings = async () => (config.databaseUrl ? keyMismatch(store, sealer) : []);
  const roster = new Roster({ ...basics, catalog, sync, sealed });
  const parts = { ...basics, catalog, sync, roster, policy, view, checks, credentials };
  followCatalog(parts);
  const functions = new Functions(parts);
  const approvals = createApprovals(parts);
  const tokens = createTokenCounter({ store: store.tokenCounts, outage: store.outage, log });
  const { analytics, meter, ...rollUps } = createAnalytics({ ...parts, tokens, oneShot });
  const { agents, domains } = config;
  const engineParts = { agents, domains, embedder, vectors: store.vectors, claims: store.claims, log, onProgress };
  const server = (name: string) => sync.member(name)?.status();
  const sqlSurface = await store.openSqlSurface();
  const outside = { leftToWorker: sqlSurface && leftToWorker(parts) };
  const engine = createEngine({ ...engineParts, ...outside, server, learner, background: !oneShot });
  const precount = createPrecounter(tokens);
  const activeTools = () => catalog.snapshot().tools.filter((tool) => tool.status === "active");
  const searchedTools = () => withVariants(catalog.snapshot()).filter((tool) => tool.status === "active");

  await sync.load();
  const lapsed = oneShot ? [] : await store.registrations.lapsed();
  await roster.load();
  sync.warnOfNewHolds();
  warnOfStrayRules(parts);
  for (const warning of await keyWarnings()) log.warn(warning);
  engine.setTools(searchedTools());
  precount.skip(oneShot ? [] : activeTools());
  catalog.onChange(() => {
    engine.setTools(searchedTools());
    checks.reconcile();
    if (!oneShot) precount.countSoon(activeTools);
  });
  if (!oneShot) sync.start();
  if (!oneShot) checks.start(() => sync.outdateStatuses());
  const stopFollowingStore = oneShot ? undefined : followers.start();
  const stopWatchingLeases = oneShot ? undefined : watchLeases(parts, lapsed);
  const stopFollowing = options.configWatch?.follow(createReload(parts), log);
  const prune = () => store.prune(sync.endpointKeys(), config).catch(() => {});
  const pruning = setInterval(() => {
    // So that idle clients hear of a sunset too.
    catalog.announce();
    void prune();
    credentials.logOutEndedTokens().catch(() => {});
    void rollUps.backfill();
  }, PRUNE_CHECK_MS).unref();

  const find = createFind({ ...parts, engine });
  const listed: Gateway["listed"] = (options) => sync.listed(options);
  const { mostUsed, ...workbench } = createWorkbench({ ...parts, learner, engine, engineParts, activeTools });
  const operations = createOperations({ ...parts, engine, serverLogs, activeTools });
  const reports = createInstanceReports(parts);
  const registry = createRegistry(parts);
  const sqlNode = sqlSurface && createSqlNode(sqlSurface, { ...parts, registry, embedder });
  if (!oneShot) sqlNode?.start();
  const provision = createProvision({ ...parts, tokens, find, listed, mostUsed, meter });
  const calls = createCalls({ ...parts, recorder: withTrueReasons(recorder), approvals, screen: createScreen(parts) });
  const delegations = createDelegations({ ...parts, ...calls, find, provision, listed });

  async function close(): Promise<void> {
    clearInterval(pruning);
    stopFollowing?.();
    await delegations.close();
    await sqlNode?.close();
    await functions.close();
    await Promise.all([stopFollowingStore?.(), stopWatchingLeases?.()]);
    await Promise.all([sync.close(), engine.close(), learner.close(), rollUps.close()]);
    precount.close();
    await Promise.all([embedder?.close(), tokens.close(), serverLogs.close(), credentials.close()]);
    const lost = await recorder.close();
    await Promise.all([checks.close(), egress.close(), prune()]);
    if (lost > 0) log.warn(`Neither the store nor the data folder can be written, so events are lost: ${lost}.`);
    await store.close();
  }
  let closing: Promise<void> | undefined;

  return {
    config,
    tokens,
    find,
    compare: createCompare({ ...parts, engine }),
    functions,
    provision,
    ...calls,
    delegate: delegations.delegate,
    ...createOfferings({ ...parts, vetting }),
    ...operations,
    async status(options) {
      const status = await operations.status(options);
      return {
        ...status,
        servers: await reports.servers(),
        warnings: [...status.warnings, ...strayRules(parts), ...(await keyWarnings())],
      };
    },
    startMetrics: async () => (await import("./insight/metrics/metrics.js")).startMetrics(parts),
    examine: async (timeoutMs) =>
      (await import("./operation/doctor/examine.js")).examine({ ...parts, sealer, approvals }, timeoutMs),
    ...workbench,
    residence,
    handovers: store.handovers,
    view,
    decide: policy,
    inventory: (caller) => (caller && !caller.admin ? view(caller) : catalog.snapshot()).tools,
    servers: (caller) => (caller && !caller.admin ? view(caller).servers(sync.statuses()) : sync.statuses()),
    instances: reports.instances,
    release: (caller) => sync.release(caller),
    listed,
    onCatalogChange: (listener) => catalog.onChange(listener),
    sync: () => sync.all(),
    async warm() {
      await sqlNode?.catchUp();
      catalog.announce();
      await precount.count(activeTools());
      await engine.warm();
      // The vectors may have outlived the model's files, and queries still need those.
      if (embedder?.state().kind === "downloading" && activeTools().length > 0) await embedder.prepare();
      await sqlNode?.catchUp();
      await learner.warm(ownerOn("cli").tenant);
    },
    preload: () => engine.preload(),
    readiness: createReadiness({ ...parts, engine }),
    requireCurrent,
    learned: async (caller) =>
      (await learner.list(caller.tenant)).filter(({ toolId }) => caller.admin || view(caller).get(toolId)),
    forget: ({ tenant }, toolId) => learner.forget(tenant, toolId),
    registration: createRegistration({ ...parts, sealed, instances: reports.instances }),
    registry,
    tags: createTags({ ...parts, registry }),
    approvals,
    problemReports: createProblemReports(parts),
    quarantine: createQuarantine(parts),
    identity: createIdentity(parts),
    credentials,
    auditLog: createAuditLog(parts),
    analytics,
    close: () => (closing ??= close()),
  };
}
