import "./log.css";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ServerLog } from "../../../src/operations/servers.js";
import { useApi } from "../../lib/use-api.js";
import { Card } from "../../ui/layout.js";
import { Empty, Loaded } from "../../ui/states.js";
import { Clock, Text } from "../../ui/text.js";

const LINES = 300;
const POLL_MS = 2000;

function Lines({ lines }: ServerLog) {
  const box = useRef<HTMLElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [lines]);
  const onScroll = ({ currentTarget: view }: { currentTarget: HTMLElement }) => {
    following.current = view.scrollHeight - view.scrollTop - view.clientHeight < 8;
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and so must take the keyboard's focus
    <section class="code log" aria-label="Log lines" tabIndex={0} ref={box} onScroll={onScroll}>
      {lines.map(({ position, at, text }) => (
        <div key={position}>
          <Clock at={at} />
          <span>
            <Text>{text}</Text>
          </span>
        </div>
      ))}
    </section>
  );
}

export function Log({ path }: { path: string }) {
  const log = useApi<ServerLog>(`${path}?limit=${LINES}`, { everyMs: POLL_MS });
  return (
    <Card title="Log">
      <Loaded from={log}>
        {({ lines }) =>
          lines.length > 0 ? (
            <Lines lines={lines} />
          ) : (
            <Empty icon="activity" title="Nothing heard from this server">
              What it prints or logs will appear here as it comes.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
