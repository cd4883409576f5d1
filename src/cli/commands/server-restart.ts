import type { ServerStatus } from "../../catalog/server-status.js";
import { serverDocument, serverNotes } from "../servers.js";
import { type GlobalOptions, report } from "../session.js";
import { counted, oneLine } from "../terminal/text.js";

function verdict({ name, state, reason, toolCount }: ServerStatus): string {
  if (state === "ready") return `Server "${name}" starts, with ${counted(toolCount, "tool")}.`;
  if (state === "disabled")
    return `Server "${name}" is disabled: ${reason}. To turn it on, run toolcaddy server enable.`;
  return `Server "${name}" does not start.`;
}

export function run(options: GlobalOptions, name: string): Promise<void> {
  return report(options, async ({ gateway }) => {
    const server = await gateway.servers.restart(name);
    return {
      json: () => serverDocument(server),
      lines: () => [oneLine(verdict(server)), ...serverNotes([server])],
      failed: server.state !== "ready",
    };
  });
}
