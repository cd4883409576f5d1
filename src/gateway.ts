import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import { type Credentials, createCredentials } from "./access/credentials/credentials.js";
import { Encrypter } from "./access/credentials/encrypter.js";
import { createSecrets } from "./access/credentials/secrets.js";
import { createEgress } from "./access/network/egress.js";
import { createNetwork } from "./access/network/network.js";
import type { Calls } from "./calls/api.js";
import { createCalls } from "./calls/call.js";
import { Catalog } from "./catalog/catalog.js";
import { type CatalogOperations, createCatalogOperations } from "./catalog/operations.js";
import { createScannedListings } from "./catalog/scanned-listings.js";
import { SyncScheduler } from "./catalog/scheduler.js";
import { ServerRegistry } from "./catalog/server-registry.js";
import type { SyncOutcome } from "./catalog/server-status.js";
import { SharedCatalog } from "./catalog/shared-catalog.js";
import { createViews } from "./catalog/view.js";
import type { Config } from "./config/config.js";
import { ConfigHolder } from "./config/holder.js";
import { cacheDir, defaultConfigFile, resolveDataDir } from "./config/location.js";
import type { ConfigWatch } from "./config/watch.js";
import { createAnalytics } from "./features/analytics/analytics.js";
import type { Analytics } from "./features/analytics/api.js";
import { type Approvals, createApprovals } from "./features/approvals/approvals.js";
import { type AuditLog, createAuditLog } from "./features/audit-log/audit-log.js";
import { createPolicyChangeLog } from "./features/audit-log/policy-changes.js";
import { type ChatWork, createChatWork, startEnrichment, withRewrite } from "./features/chat/chat.js";
import type { Controls } from "./features/controls/controls.js";
import type { Delegate } from "./features/delegation/api.js";
import { createDelegations } from "./features/delegation/delegations.js";
import { createDiscovery, type Discover } from "./features/discovery/discovery.js";
import { createEvaluator, type Evaluator } from "./features/evaluation/offline-search.js";
import { createHealth, type Health } from "./features/health/health.js";
import { createLinkedAccounts, type LinkedAccounts } from "./features/linked-accounts/linked-accounts.js";
import { createNotifications, type Notifications } from "./features/notifications/notifications.js";
import {
  createPromptsAndResources,
  type PromptsAndResources,
} from "./features/prompts-and-resources/prompts-and-resources.js";
import { createQuarantine, type Quarantine } from "./features/quarantine/quarantine.js";
import { FunctionTools } from "./features/registry/functions.js";
import { RegisteredServers } from "./features/registry/servers/registered-servers.js";
import { createRegistration, type Registration } from "./features/registry/servers/registration.js";
import { SealedEntries } from "./features/registry/servers/sealed-entries.js";
import { createTags, type Tags } from "./features/registry/tags/tags.js";
import { createToolRegistry, type ToolRegistry } from "./features/registry/tools/registry.js";
import { createReload } from "./features/reload/reload.js";
import { createProblemReports, type ProblemReports } from "./features/reports/reports.js";
import type { Scripts } from "./features/scripts/api.js";
import { createScripts } from "./features/scripts/scripts.js";
import { findScriptFaults } from "./features/scripts/source-faults.js";
import { OwnEntries } from "./features/servers/own-entries.js";
import { ServerLogs } from "./features/servers/server-logs.js";
import { createServerOperations, type ServerOperations } from "./features/servers/servers.js";
import type { ServersInWindows, WindowScope } from "./features/servers/windows.js";
import { createSqlNode, leftToWorker } from "./features/sql/sql-node.js";
import { openTelemetry } from "./features/telemetry/telemetry.js";
import { createKeyRotation, type KeyRotation } from "./features/workspace/key-rotation.js";
import { keyWarnings } from "./features/workspace/shared-keys.js";
import { openWorkspace } from "./features/workspace/workspace.js";
import { Cleanups } from "./lib/cleanups.js";
import { type Log, type ProgressListener, redactingLog } from "./lib/log.js";
import { SharedParts } from "./lib/shared-parts.js";
import type { Tracer } from "./lib/tracing.js";
import type { Embedder } from "./models/embedder.js";
import { SharedModels } from "./models/shared-models.js";
import { createTokenCounter, type Tokenizer } from "./models/token-counter.js";
import { createIdentity, type Identity } from "./policy/identity/identity.js";
import { createPolicy } from "./policy/policy.js";
import { warnOfUnmatchedRules } from "./policy/unmatched-rules.js";
import { createFind, type Find } from "./search/find.js";
import { createLearning, Learner, type Learning } from "./search/learning/learner.js";
import { ReturnTypes } from "./search/returns/return-types.js";
import { createSearch, indexCatalog, type Search } from "./search/search.js";
import { createToolGraph, type ToolGraph } from "./search/tool-graph.js";
import type { SharedTables } from "./search/vector/tool-vectors.js";
import { HealthChecks } from "./sources/health/health-checks.js";
import { sourceOpener } from "./sources/kinds.js";
import type { Launch } from "./sources/mcp/launch.js";
import { StdioClient } from "./sources/mcp/stdio-client.js";
import { pruneDescriptions } from "./sources/openapi/read/kept-descriptions.js";
import { hideFromSandboxes } from "./sources/sandbox/mounts.js";
import type { Host } from "./sources/source.js";
import { createSqlHandlers } from "./sources/sql/handlers.js";
import { createFollowers } from "./store/followers.js";
import type { OpenHandoverStore } from "./store/postgres/handovers.js";
import { createRecorder } from "./store/recorder.js";
import { createSpool } from "./store/spool.js";

const UPKEEP_INTERVAL_MS = 60_000;

export interface GatewayOptions {
  config: Config;
  /** The file that `config` came from, if its changes are to be followed. */
  configWatch?: ConfigWatch;
  /** For `toolcaddy dashboard`, whose user may switch servers and tools in that file. */
  editsConfig?: boolean;
  dataDir: string;
  log: Log;
  onProgress?: ProgressListener;
  /** Used in place of the model that the config names. The gateway closes it. */
  embedder?: Embedder;
  /** Used in place of a tokenizer of its own. The gateway closes it. */
  tokenizer?: Tokenizer;
  /** The variables and working folder of whoever the gateway serves. The default is the process's. */
  host?: Host;
  /** Starts a stdio server, in place of a child process. */
  launchServer?: Launch;
  /** A one-shot command does no work in the background: it lists and embeds only what it is asked to. */
  oneShot?: boolean;
  /** For a gateway that offers no search: nothing is indexed, embedded or counted ahead of need. */
  noSearch?: boolean;
  /** For a gateway with one caller: whether a server is worth launching to list its tools. */
  needsServer?(name: string): boolean;
  /** For `serve`: whom it serves. */
  window?: WindowScope;
  /** For a command that reports on windows. */
  serversInWindows?: ServersInWindows;
}

/** What the surfaces call: the three flows, and a namespace for each feature. */
export interface Gateway {
  /** Lists every server afresh. A server that fails is reported, not thrown. */
  sync(): Promise<SyncOutcome[]>;
  find: Find;
  call: Calls["call"];

  readonly config: Config;
  readonly catalog: CatalogOperations;
  readonly servers: ServerOperations;
  /** Absent unless requests may edit the config file. */
  readonly controls: Controls | undefined;
  readonly search: Search;
  readonly calls: Omit<Calls, "call">;
  readonly health: Health;
  readonly learning: Learning;
  readonly graph: ToolGraph;
  readonly evaluation: Evaluator;
  /** The reply to a model that looks for tools, as `find_tools` gives it. */
  readonly findToolsReply: Discover;
  readonly chat: Pick<ChatWork, "enrich">;
  readonly scripts: Scripts;
  readonly delegation: { run: Delegate };
  readonly promptsAndResources: PromptsAndResources;
  readonly registry: ToolRegistry;
  readonly registration: Registration;
  readonly functions: Pick<FunctionTools, "put" | "remove" | "settled">;
  readonly tags: Tags;
  readonly approvals: Approvals;
  readonly notifications: Pick<Notifications, "test">;
  readonly quarantine: Quarantine;
  readonly identity: Identity;
  readonly credentials: Credentials;
  readonly linkedAccounts: LinkedAccounts;
  readonly keyRotation: Pick<KeyRotation, "status" | "rotate">;
  readonly problemReports: ProblemReports;
  readonly auditLog: AuditLog;
  readonly analytics: Analytics;
  readonly stdioClient: StdioClient;
  /** In the shared process: the process that launched this window. */
  readonly clientPid: number | undefined;
  /** For what a caller may go on with on another node. Absent where there are no other nodes. */
  readonly handovers: OpenHandoverStore | undefined;
  /** Absent unless OpenTelemetry is on. */
  readonly tracer: Tracer | undefined;

  close(): Promise<void>;
}

/** Builds and starts a gateway. Resolves when the stored catalog is loaded, having launched no server. */
export function openGateway(options: GatewayOptions): Promise<Gateway> {
  return openShared(options, { models: new SharedModels(), ownEntries: new OwnEntries() });
}

/**
 * Gives an `openGateway` whose gateways share their model and tokenizer processes, and the tools and indexes that they
 * load. These end with the last to use them. Each has its own connection to the store, by which it tells its own changes and claims from the others'.
 */
export function sharedGateways(): typeof openGateway {
  const catalogs = new SharedParts<SharedCatalog>();
  const shared = { models: new SharedModels(), ownEntries: new OwnEntries(), catalogs, tables: new WeakMap() };
  return (options) => openShared(options, shared);
}

interface Shared {
  models: SharedModels;
  ownEntries: OwnEntries;
  /** By store and workspace. A lone gateway has none, as it would only keep tools that have since changed. */
  catalogs?: SharedParts<SharedCatalog>;
  tables?: SharedTables;
}

async function openShared(options: GatewayOptions, shared: Shared): Promise<Gateway> {
  const cleanups = new Cleanups();
  try {
    const base = await buildBase(options, shared.models, cleanups);
    // A step that reads only SQLite never lets the event loop turn, and other gateways may be serving calls.
    await setImmediate();
    const loaded = await buildCatalog(base, shared);
    await setImmediate();
    return await buildGateway(await buildSearch(loaded, shared));
  } catch (error) {
    await cleanups.run();
    throw error;
  }
}

/** The store and the services that every other part needs. */
async function buildBase(options: GatewayOptions, models: SharedModels, cleanups: Cleanups) {
  const { dataDir, oneShot = false, host = { env: process.env } } = options;
  const { env } = host;
  const servers = new ServerRegistry(options.config.servers);
  const configHolder = new ConfigHolder(options.config);
  const config = configHolder.view;
  const secrets = createSecrets({ config, servers, env });
  const log = redactingLog(options.log, () => secrets.known());
  const opened = await openWorkspace(options.config, dataDir, log, host.cwd);
  const store = cleanups.add(opened.store);
  configHolder.settle(opened.config);
  // Keys may be put there later, and a sandbox can hide only a folder that exists.
  if (config.databaseUrl) await mkdir(dataDir, { recursive: true, mode: 0o700 }).catch(() => {});
  hideFromSandboxes(dataDir, config.file, resolveDataDir(undefined, host), dirname(defaultConfigFile(env)));

  const { onProgress } = options;
  const embedder =
    options.embedder ?? models.embedder(config.embeddings, { cacheDir: cacheDir(host), env, log, onProgress });
  if (embedder) cleanups.add(embedder);
  const recorder = createRecorder(
    store.events,
    (event) => learner.observe(event),
    createSpool(dataDir, store),
    secrets,
  );
  cleanups.defer(async () => {
    const lost = await recorder.close();
    if (lost > 0) log.warn(`Neither the store nor the data folder can be written, so events are lost: ${lost}.`);
  });
  const tokens = cleanups.add(createTokenCounter(store.tokenCounts, options.tokenizer ?? models.tokenizer()));
  const learner = cleanups.add(new Learner({ config, store, embedder }));
  const returnTypes = cleanups.add(new ReturnTypes({ config, store, servers, secrets }));
  const followers = createFollowers(store, log);
  const network = createNetwork(host);
  const telemetry = await openTelemetry({ host, network, secrets, log, oneShot });
  if (telemetry) cleanups.add(telemetry);
  const egress = cleanups.add(createEgress({ config, secrets, network }));
  const assertStoreFresh = () => store.health.assertFresh(config.maxOutageSeconds);

  const base = {
    ...options,
    oneShot,
    host,
    cleanups,
    servers,
    secrets,
    log,
    store,
    embedder,
    recorder,
    tokens,
    learner,
    returnTypes,
  };
  const shared = {
    ...base,
    config,
    configHolder,
    followers,
    follow: followers.follow,
    network,
    telemetry,
    tracer: telemetry?.tracer,
    egress,
    assertStoreFresh,
    findScriptFaults,
    sqlHandlers: cleanups.add(createSqlHandlers(config)),
    encrypter: new Encrypter(dataDir, env),
  };
  const keyRotation = cleanups.add(createKeyRotation(shared));
  if (!oneShot) await keyRotation.noteKey();
  return { ...shared, keyRotation, credentials: cleanups.add(createCredentials(shared)) };
}

/** The sync flow, with the stored catalog loaded. */
async function buildCatalog(base: Awaited<ReturnType<typeof buildBase>>, { ownEntries, catalogs }: Shared) {
  const { config, store, secrets, log, cleanups, window } = base;
  const catalog = new Catalog(base.servers, config);
  const stdioClient = new StdioClient();
  const serverLogs = cleanups.add(new ServerLogs(store.serverLogs, secrets));
  const checks = cleanups.add(new HealthChecks({ ...base, catalog }));
  const openSource = sourceOpener({ ...base, catalog, checks, stdioClient });
  const ownEntry = window && ((name: string) => ownEntries.find({ config, window }, name));
  const sync = new SyncScheduler({ ...base, catalog, checks, openSource, serverLogs, ownEntry });
  const prune = async () => {
    await Promise.all([store.prune(sync.endpointKeys(), config), pruneDescriptions(base.dataDir)]);
  };
  cleanups.add(sync);
  const policy = createPolicy({ ...base, catalog });
  const scannedListings = createScannedListings({ config, catalog, log });
  const view = createViews({ ...base, catalog, policy, scannedListings });
  const sealed = new SealedEntries(base.encrypter, config.workspace);
  const share = catalogs?.share(`${store.location} ${store.workspace}`, () => new SharedCatalog());
  const sharedCatalog = share && cleanups.add(share).part;
  await sync.loadSynced(base.servers.all(), sharedCatalog);
  const registeredServers = await RegisteredServers.open({ ...base, sync, sealed });
  const parts = { ...base, catalog, stdioClient, serverLogs, checks, sync, policy, scannedListings, view, sealed };
  // Pruning needs to know every endpoint in use, so it must not run after a load that failed.
  cleanups.defer(prune);
  if (window) cleanups.defer(ownEntries.add({ config, catalog, sync, view, window }));
  sync.warnOfNewQuarantines();
  warnOfUnmatchedRules(parts);
  catalog.onChange(() => checks.reconcile());
  const policyChanges = createPolicyChangeLog(base);
  await policyChanges.record();
  cleanups.defer(policyChanges.record);
  return { ...parts, registeredServers, prune, policyChanges, sharedCatalog };
}

/** The find flow, with its indexes following the catalog. */
async function buildSearch(parts: Awaited<ReturnType<typeof buildCatalog>>, { tables: sharedTables }: Shared) {
  const sqlSurface = await parts.store.openSqlSurface();
  const index = indexCatalog({ ...parts, sharedTables, leftToWorker: sqlSurface && leftToWorker(parts) });
  const find = withRewrite(parts, createFind({ ...parts, ...index }));
  return { ...parts, ...index, sqlSurface, learning: createLearning(parts), find, chat: createChatWork(parts) };
}

type Parts = Awaited<ReturnType<typeof buildSearch>>;

/** The work that goes on between requests. */
function startBackground(parts: Parts): void {
  const { sync, checks, credentials, cleanups } = parts;
  sync.start();
  checks.start(sync.invalidateStatus);
  cleanups.defer(parts.followers.start());
  cleanups.defer(parts.registeredServers.watchLeases());
  if (!parts.noSearch) cleanups.defer(startEnrichment(parts));
  const upkeep = setInterval(() => {
    void parts.prune();
    void parts.policyChanges.record();
    void parts.store.approvals.history.expire();
    void parts.keyRotation.noteKey();
    credentials.logOutEndedTokens().catch(() => {});
  }, UPKEEP_INTERVAL_MS).unref();
  cleanups.defer(() => clearInterval(upkeep));
}

async function openControls(parts: Parts, servers: ServerOperations): Promise<Controls | undefined> {
  const { editsConfig, configWatch, cleanups } = parts;
  if (!editsConfig || !configWatch) return undefined;
  const { createControls } = await import("./features/controls/controls.js");
  return cleanups.add(createControls({ ...parts, configWatch }, servers));
}

/** The call flow and the features, under the names that the surfaces use. */
async function buildGateway(parts: Parts): Promise<Gateway> {
  const { config, store, log, sync, find, cleanups } = parts;
  for (const warning of await keyWarnings(parts)) log.warn(warning);
  const { analytics, meter } = cleanups.add(createAnalytics(parts));
  const notifications = cleanups.add(createNotifications(parts));
  const servers = createServerOperations(parts);
  if (!parts.oneShot) startBackground(parts);

  const functions = cleanups.add(new FunctionTools(parts));
  const approvals = createApprovals(parts);

  const registry = createToolRegistry(parts);
  const sqlNode = parts.sqlSurface && cleanups.add(createSqlNode(parts.sqlSurface, { ...parts, registry }));
  if (!parts.oneShot) sqlNode?.start();
  const search = createSearch({ ...parts, meter, sqlNode });
  const { provision } = search;
  const calls: Calls = createCalls({ ...parts, approvals, savedScripts: () => scripts.saved });
  const scripts = cleanups.add(createScripts({ ...parts, calls }));
  const delegations = cleanups.add(createDelegations({ ...parts, calls, provision }));
  if (parts.configWatch) cleanups.defer(parts.configWatch.follow(createReload(parts), log));
  const health = createHealth({ ...parts, approvals, notifications });
  await parts.telemetry?.exportMetrics(health.startMetrics);

  return {
    sync: () => sync.syncAll(),
    find,
    call: calls.call,
    config,
    catalog: createCatalogOperations(parts),
    servers,
    controls: await openControls(parts, servers),
    search,
    calls,
    health,
    learning: parts.learning,
    graph: createToolGraph(parts),
    evaluation: createEvaluator(parts),
    chat: parts.chat,
    scripts,
    delegation: { run: delegations.delegate },
    promptsAndResources: createPromptsAndResources(parts),
    registry,
    registration: createRegistration(parts),
    functions,
    tags: createTags({ ...parts, registry }),
    approvals,
    notifications,
    quarantine: createQuarantine(parts),
    identity: createIdentity(parts),
    credentials: parts.credentials,
    linkedAccounts: createLinkedAccounts(parts),
    keyRotation: parts.keyRotation,
    problemReports: createProblemReports(parts),
    auditLog: createAuditLog(parts),
    analytics,
    findToolsReply: createDiscovery({ ...parts, meter }),
    stdioClient: parts.stdioClient,
    clientPid: parts.window?.parentPid,
    handovers: store.handovers,
    tracer: parts.tracer,
    close: () => cleanups.run(),
  };
}
