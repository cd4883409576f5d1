/** `toolcaddy daemon`: looks at the shared process, and stops it. */
import { FRAME } from "../../daemon/channel.js";
import { recordsFolder, survey } from "../../daemon/records.js";
import { GatewayError } from "../../lib/errors.js";
import { counted } from "../../lib/text.js";
import { command } from "../command.js";
import type { Invocation } from "../invocation.js";

const PROCESS = "`{ pid, version, windows }`";

async function reportOn(invocation: Invocation, { stop }: { stop: boolean }): Promise<number> {
  const { dataDir } = invocation;
  const { running, silent } = await survey(dataDir);
  for (const { channel } of running) {
    if (stop) channel.send(FRAME.shutDown);
    else channel.socket.destroy();
  }
  await Promise.all(running.map(({ channel }) => channel.closed));
  if (silent.length > 0) {
    throw new GatewayError("busy", `A shared process that is listed in ${recordsFolder(dataDir)} does not answer.`, {
      hint: "Try again, or end the process that runs daemon-main.js. Its windows will start another.",
    });
  }
  const processes = running.map(({ welcome: { pid, version, windows } }) => ({ pid, version, windows }));
  const lines = processes.map(
    ({ pid, version, windows }) =>
      `${stop ? "Stopped" : "Running"}: process ${pid}, version ${version}, with ${counted(windows, "window")}.`,
  );
  if (stop && processes.some(({ windows }) => windows > 0)) lines.push("A window starts it again when next used.");
  return invocation.report({
    json: () => (stop ? { stopped: processes } : { running: processes.length > 0, processes }),
    lines: () => (lines.length > 0 ? lines : [`No shared process is running for ${dataDir}.`]),
  });
}

export const commands = [
  command({
    usage: "daemon status",
    summary: "Show the shared process that serves this data folder's windows",
    output: `\`{ running, processes }\`, with ${PROCESS} for each.`,
    run: (_, invocation) => reportOn(invocation, { stop: false }),
  }),
  command({
    usage: "daemon stop",
    summary: "Stop the shared process and every window's servers",
    description: "Calls under way fail. A window that is still open starts a new process when it is next used.",
    output: `\`{ stopped }\`, with ${PROCESS} for each process.`,
    run: (_, invocation) => reportOn(invocation, { stop: true }),
  }),
];
