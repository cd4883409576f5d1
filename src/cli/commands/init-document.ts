/** What init reports, as the JSON that its text is also made from. It holds no credential. */
import type { Config } from "../../config/config.js";
import type { Place } from "../../features/init/discover.js";
import { byFile, type Edit } from "../../features/init/edits.js";
import { isCheckedIn } from "../../features/init/files.js";
import { backupFolder } from "../../features/init/journal.js";
import { launchLine } from "../../features/init/launch-line.js";
import type { Plan } from "../../features/init/plan.js";
import type { Setup } from "../../features/init/prepare.js";
import { isJsonObject } from "../../lib/json/values.js";

export interface Measured {
  costs: { place: Place; tools: number; direct: number; gateway: number }[];
  /** Why search is by keyword only. */
  degraded?: string;
  held: string[];
  exposure: Config["toolExposureMode"];
}

/** Up to about this many, a model chooses well among the tools themselves, and a search only adds a turn. */
const FEW_TOOLS = 30;

const placeDocument = ({ client, project, profile }: Place) => ({ client: client.id, project, profile });

function changeDocument({ path, before, after, relay }: Edit) {
  const action = after === undefined ? "remove" : before === undefined ? "add" : "change";
  // The rest of a server's own entry may hold credentials.
  const isShown = !relay || path.at(-1) === "command" || path.at(-1) === "args";
  const isServer = isJsonObject(after) && ("command" in after || "url" in after);
  return {
    action,
    key: path,
    launch: isServer ? launchLine(after) : undefined,
    value: isServer || !isShown ? undefined : after,
  };
}

/** The config and project files that the plan changes and that git tracks. */
export async function checkedInFiles({ places, configFile }: Setup, { edits }: Plan): Promise<string[]> {
  const inProjects = places.flatMap(({ sections }) =>
    sections.flatMap(({ inProject, file }) => (inProject ? file : [])),
  );
  const found: string[] = [];
  for (const file of new Set([...inProjects, configFile])) {
    if (edits.some((edit) => edit.file === file) && (await isCheckedIn(file))) found.push(file);
  }
  return found;
}

function collectWarnings({ warnings, configFile }: Setup, { edits, served }: Plan, checkedIn: string[]): string[] {
  const edited = ({ file }: { file: string }) => edits.some((edit) => edit.file === file);
  const all = [...warnings];
  for (const file of checkedIn.filter((file) => edited({ file }))) {
    all.push(
      file === configFile
        ? `${file} is under version control, and gets any credentials that your clients' files hold.`
        : `${file} is under version control, and gets paths that work only on this machine. Don't commit the change, or leave the file alone with --no-project-files.`,
    );
  }
  const hiding = served.filter(({ client, sections }) => client.hidesSwitches && sections.some(edited));
  const labels = [...new Set(hiding.map(({ client }) => client.label))].join(", ");
  if (labels)
    all.push(`What you switched off in a window can't be read (${labels}). Deny it in that client's profile.`);
  return all;
}

export function initDocument(
  outcome: "dry_run" | "declined" | "changed" | "unchanged",
  setup: Setup,
  plan: Plan,
  checkedIn: string[],
  measured?: Measured,
) {
  const isFew =
    measured?.exposure === "direct_discovery" &&
    measured.costs.length > 0 &&
    measured.costs.every(({ tools }) => tools <= FEW_TOOLS);
  return {
    outcome,
    config_file: setup.configFile,
    backup_folder: outcome === "changed" ? backupFolder(setup) : undefined,
    servers: setup.findings
      .filter(({ outOfScope: outOfReach }) => !outOfReach)
      .map(({ place, section, name, as, stays, named, isRelayed }) => ({
        ...placeDocument(place),
        file: section.file,
        name,
        moved: !stays,
        as: stays ? undefined : as,
        mode: isRelayed || (named && !stays) ? "named" : stays ? undefined : "search",
        launch: stays
          ? undefined
          : launchLine(setup.added.get(as) ?? (setup.existing.get(as) as Record<string, unknown>)),
        reason: stays,
      })),
    files: byFile(plan.edits).map(([file, edits]) => ({ file, changes: edits.map(changeDocument) })),
    profiles: plan.served.map((place) => {
      const cost = measured?.costs.find((one) => one.place === place);
      // Such a client never had the definitions in its prompt, so leaving them out saves nothing.
      const tokens =
        !cost || place.client.defersTools
          ? undefined
          : { direct: cost.direct, gateway: cost.gateway, saved: cost.direct - cost.gateway };
      return { ...placeDocument(place), tool_count: cost?.tools, tokens };
    }),
    recommended_mode: isFew ? "direct_flat" : undefined,
    quarantined: measured?.held,
    search_degraded: measured?.degraded,
    warnings: collectWarnings(setup, plan, checkedIn),
  };
}

export type InitDocument = ReturnType<typeof initDocument>;
