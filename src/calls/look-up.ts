/** A caller is told that a hidden tool does not exist. The operator, who reads the event, is told why. */

import { CredentialError } from "../access/credentials/credential.js";
import type { Catalog } from "../catalog/catalog.js";
import type { SyncScheduler } from "../catalog/scheduler.js";
import type { ServerStatus } from "../catalog/server-status.js";
import type { CatalogView } from "../catalog/view.js";
import { type Caller, grantHint } from "../domain/caller.js";
import type { UsageEvent } from "../domain/event.js";
import { toolId } from "../domain/ids.js";
import { definitionsNamed } from "../domain/snapshot.js";
import type { Tool } from "../domain/tool.js";
import { unlessCancelled } from "../lib/async.js";
import { GatewayError } from "../lib/errors.js";
import type { Policy } from "../policy/policy.js";
import type { Recorder } from "../store/recorder.js";

const reasons = new WeakMap<UsageEvent, string>();

export function noteConcealed(event: UsageEvent, tool: Tool, reason: string): void {
  Object.assign(event, { source: tool.server, toolId: tool.id });
  reasons.set(event, reason);
}

export function withTrueReasons(recorder: Recorder): Recorder {
  return {
    ...recorder,
    record(event) {
      const denied = reasons.get(event);
      if (denied) {
        const message = `${event.toolId} is hidden from this caller. ${denied}`;
        event.detail = {
          ...event.detail,
          denied,
          message,
          hint: "Change the caller's rights, if they should have it.",
        };
      }
      recorder.record(event);
    },
  };
}

const MAX_SHOWN_NAME = 100;

export interface LookUpDeps {
  catalog: Pick<Catalog, "snapshot">;
  sync: Pick<SyncScheduler, "listed" | "statuses" | "member">;
  policy: Policy;
  view(caller: Caller): CatalogView;
}

/** The server that an unknown id seems meant for. Only a guess, for messages and a retry: ids are never split. */
function likelyServer(servers: ServerStatus[], name: string): ServerStatus | undefined {
  const prefixOf = (server: ServerStatus) => toolId(server.name, "x").replace(/x(-\w+)?$/, "");
  return servers.find((server) => name.startsWith(prefixOf(server)));
}

/**
 * A tool's definitions, those that the caller may use first. One that their rights hide is, for them, one that the
 * catalog lacks. Only the event says otherwise.
 */
export function lookUpAll({ catalog, policy }: LookUpDeps, caller: Caller, name: string, event?: UsageEvent): Tool[] {
  const usable: Tool[] = [];
  const refused: Tool[] = [];
  let hidden: [Tool, string] | undefined;
  for (const tool of definitionsNamed(catalog.snapshot(), name)) {
    const decision = policy(caller, tool);
    if (decision.action !== "deny") usable.push(tool);
    else if (decision.by !== "rights") refused.push(tool);
    else hidden ??= [tool, decision.reason];
  }
  if (event && hidden && usable.length + refused.length === 0) noteConcealed(event, ...hidden);
  return [...usable, ...refused];
}

export function lookUp(deps: LookUpDeps, caller: Caller, name: string, event?: UsageEvent): Tool | undefined {
  return lookUpAll(deps, caller, name, event)[0];
}

export function unknownTool({ sync, view }: LookUpDeps, caller: Caller, name: string): GatewayError {
  const shown = JSON.stringify(name.slice(0, MAX_SHOWN_NAME));
  const server = likelyServer(view(caller).servers(sync.statuses()), name);
  if (server?.reason !== undefined && server.toolCount === 0) {
    const cause =
      server.state === "down" ? server.reason : `Server "${server.name}" is ${server.state}: ${server.reason}`;
    return new GatewayError("upstream_unavailable", `${shown} can't be called. ${cause}`, {
      hint: `Check the entry for "${server.name}" in the config, then try again.`,
    });
  }
  const nearest = view(caller).nearest(name);
  return new GatewayError("tool_unknown", `There is no tool ${shown}.`, {
    hint:
      nearest.length > 0
        ? `Nearest ids: ${nearest.join(", ")}.`
        : (grantHint(caller) ?? "Search for the tool to get its id."),
    details: { nearest },
  });
}

/** For a name that the catalog lacks: it may belong to a server that is still being listed, or has just come up. */
export async function awaitTool(
  deps: LookUpDeps,
  caller: Caller,
  name: string,
  event: UsageEvent,
  signal?: AbortSignal,
): Promise<Tool> {
  const { sync, view } = deps;
  const find = () => lookUp(deps, caller, name);
  const likely = likelyServer(view(caller).servers(sync.statuses()), name);
  const wasDown = likely?.state === "down";
  // So that `activity` finds the call under its server, though the tool may never appear.
  if (likely) Object.assign(event, { source: likely.name, toolId: name.slice(0, MAX_SHOWN_NAME) });
  await unlessCancelled(sync.listed({ enough: () => find() !== undefined }), signal);

  const member = find() ? undefined : sync.member(likely?.name ?? "");
  const byAccount = member?.listedByAccount;
  if (member && (byAccount || member.source.connected || member.source.wantsListing || (wasDown && !member.listed))) {
    await unlessCancelled(
      Promise.resolve(member.ensureFresh(caller)).catch((error: unknown) => {
        // Without an account of their own, a caller is shown none of the server's tools.
        if (byAccount && error instanceof CredentialError) throw error;
      }),
      signal,
    );
  }
  const tool = lookUp(deps, caller, name, event);
  if (!tool) throw unknownTool(deps, caller, name);
  return tool;
}
