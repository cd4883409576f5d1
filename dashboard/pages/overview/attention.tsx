import type { Status } from "../../../src/operations/status.js";
import { counted } from "../../lib/format.js";
import { href } from "../../lib/router.js";
import { Icon } from "../../ui/icon.js";
import { Notice } from "../../ui/states.js";
import { Text } from "../../ui/text.js";

/** What waits for an admin, and what is wrong. */
export function Attention({ status }: { status: Status }) {
  const { failing_server_count: failing, pending_approval_count: waiting, quarantined_count: held } = status;
  const tasks = (
    [
      [failing, "servers", "bad", `${counted(failing, "server")} failing`],
      [waiting, "approvals", "warn", `${counted(waiting, "call")} to approve`],
      [held, "quarantine", "warn", `${counted(held, "tool")} in quarantine`],
    ] as const
  ).filter(([count]) => count > 0);
  const warnings = [status.search.degraded ?? [], status.warnings].flat();
  return (
    <>
      {status.store_problem && (
        <Notice tone="bad">
          <Text>{status.store_problem}</Text>
        </Notice>
      )}
      {tasks.length > 0 && (
        <div class="tasks">
          {tasks.map(([, page, tone, text]) => (
            <a key={page} class={`notice ${tone}`} href={href(page)}>
              <Icon name={tone} />
              <span class="prose">{text}</span>
              <Icon name="next" />
            </a>
          ))}
        </div>
      )}
      {warnings.length > 0 && (
        <Notice tone="warn">
          <Text>{warnings.join("\n")}</Text>
        </Notice>
      )}
    </>
  );
}
