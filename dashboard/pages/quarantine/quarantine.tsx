import type { QuarantinedTool } from "../../../src/operations/quarantine.js";
import { href, type PageProps } from "../../lib/router.js";
import { LIVE_MS, useApi } from "../../lib/use-api.js";
import { Safety } from "../../ui/badge.js";
import { Card, Page } from "../../ui/layout.js";
import { Empty, Loaded } from "../../ui/states.js";
import { type Column, Table } from "../../ui/table.js";
import { Brief, Time } from "../../ui/text.js";
import { Causes, Review } from "./review.js";

const summary = ({ findings: [first], note, status_reason }: QuarantinedTool) =>
  first ? `${first.path}: ${first.reason}` : (note ?? status_reason);

const COLUMNS: Column<QuarantinedTool>[] = [
  { heading: "Tool", kind: "main", cell: ({ tool_id }) => <a href={href("quarantine", tool_id)}>{tool_id}</a> },
  { heading: "Cause", cell: ({ causes }) => <Causes causes={causes} /> },
  { heading: "Class", cell: ({ safety }) => <Safety safety={safety} /> },
  { heading: "Held", cell: ({ held_at }) => held_at && <Time at={held_at} /> },
  { heading: "Summary", kind: "wide", cell: (tool) => <Brief>{summary(tool)}</Brief> },
];

function HeldList() {
  const held = useApi<{ tools: QuarantinedTool[] }>("quarantine", { everyMs: LIVE_MS });
  return (
    <Page title="Quarantine" lead="Tools that no model can see or call until you have reviewed them.">
      <Loaded from={held}>
        {({ tools }) => (
          <Card flush>
            {tools.length > 0 ? (
              <Table label="Held tools" rows={tools} columns={COLUMNS} rowKey={(tool) => tool.tool_id} />
            ) : (
              <Empty icon="good" title="No tool is held">
                A tool lands here when its definition looks poisoned, or its safety class drops. To review every change,
                set <code>screening.hold</code> to <code>every_change</code>.
              </Empty>
            )}
          </Card>
        )}
      </Loaded>
    </Page>
  );
}

export const Quarantine = ({ item }: PageProps) => (item ? <Review id={item} /> : <HeldList />);
