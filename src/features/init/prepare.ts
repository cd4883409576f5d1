/** Reads all that init needs to make its plan. It writes and launches nothing. */

import { assertEditable } from "../../config/clients/forms.js";
import type { Config } from "../../config/config.js";
import { isToml, parseDocument } from "../../config/document.js";
import { blankConfig } from "../../config/edit/file.js";
import { findEntries, isGatewayEntry, SECTIONS, valueAt } from "../../config/entries.js";
import { readConfig } from "../../config/load.js";
import { GatewayError } from "../../lib/errors.js";
import { discover, type Place } from "./discover.js";
import { withEdits } from "./edits.js";
import { isSamePath, readTextOrEmpty, realPath } from "./files.js";
import { type GatewayPaths, gatewayName, isRelayEntry, ownEntryName } from "./gateway-entry.js";
import { readJournal } from "./journal.js";
import { merge } from "./merge.js";
import { type InitScope, survey } from "./survey.js";

export type Setup = Awaited<ReturnType<typeof prepare>>;

function otherGateways(places: Place[], paths: GatewayPaths): string[] {
  return places.flatMap((place) =>
    place.sections.flatMap((section) =>
      Object.entries(section.entries)
        .filter(
          ([name, entry]) =>
            isGatewayEntry(name, entry) && !isRelayEntry(entry) && name !== ownEntryName(place, section, paths),
        )
        // One with the name of ours, as a teammate may have checked in, would override it, and is replaced.
        .filter(([name]) => name !== gatewayName(place, places, paths))
        .map(([name]) => `${section.file}: "${name}" is a Toolcaddy with a set-up of its own, and is left as it is.`),
    ),
  );
}

export async function prepare(paths: GatewayPaths, scope: InitScope, clients?: string[]) {
  const { configFile } = paths;
  const { memberships } = await readJournal(paths);
  const projects = [process.cwd(), ...Object.values(memberships).flatMap(({ project }) => project ?? [])];
  const warnings: string[] = [];
  const places = await discover(projects, clients, warnings);
  const owner = places.find(({ sections }) => sections.some(({ file }) => isSamePath(file, configFile)));
  if (owner) {
    const message = `${configFile} is ${owner.client.label}'s own file, so servers can't move to it.`;
    throw new GatewayError("request_invalid", message, {
      hint: "Leave out --config and TOOLCADDY_CONFIG, or name a new file.",
    });
  }

  const written = await readTextOrEmpty(configFile);
  const text = written.trim() ? written : blankConfig(configFile);
  const document = await parseDocument(configFile, text);
  assertEditable(document, configFile);
  const { root } = document;
  const section = SECTIONS.findLast((path) => valueAt(root, path)) ?? [
    isToml(configFile) ? "mcp_servers" : "mcpServers",
  ];
  const existing = new Map(findEntries(document, process.cwd(), []).map(({ name, value }) => [name, value]));
  const findings = survey(places, scope);
  const added = merge(findings, existing);
  warnings.push(...otherGateways(places, paths));
  if (scope.mode === "named" && places.some((place) => place.sections.some((one) => ownEntryName(place, one, paths)))) {
    warnings.push(
      "Servers that are behind search stay there. To give them their names back, run toolcaddy init --undo first.",
    );
  }
  return {
    ...paths,
    scope,
    places,
    findings,
    /** Toolcaddy's config as it stands, and the path of its servers. */
    text,
    root,
    section: section.map(String),
    existing,
    added,
    memberships,
    warnings,
  };
}

/** The config as it would be with every server that may move, in the workspace that the file will have. */
export async function trialConfig({ configFile: file, text, section, added }: Setup): Promise<Config> {
  const edits = [...added].map(([name, after]) => ({ file, path: [...section, name], after }));
  return readConfig(await parseDocument(file, await withEdits(file, text, edits)), {
    path: file,
    file: realPath(file),
  });
}
