import type { GraphNeighbourhood } from "../../../src/operations/graph.js";
import { counted, figure, label } from "../../lib/format.js";
import { href, queryString } from "../../lib/router.js";
import { useApi } from "../../lib/use-api.js";
import { Card, Page } from "../../ui/layout.js";
import { Loaded } from "../../ui/states.js";
import { type Column, Table } from "../../ui/table.js";
import { Brief, Text } from "../../ui/text.js";
import { Diagram, Legend } from "./diagram.js";
import { Measured, ViewSwitch } from "./parts.js";
import { type Relation, relationsOf } from "./relations.js";

const MOST_OF_A_KIND = 500;

const COLUMNS: Column<Relation["nodes"][number] & Pick<Relation, "wording" | "direction">>[] = [
  { heading: "Edge", cell: ({ wording }) => label(wording) },
  {
    heading: "Node",
    kind: "main",
    cell: ({ id, name }) => (
      <a href={href("graph", id)}>
        <Text>{name}</Text>
      </a>
    ),
  },
  { heading: "Kind", cell: ({ kind }) => label(kind) },
  { heading: "Origin", cell: ({ origin }) => label(origin) },
  { heading: "Reason", kind: "wide", cell: ({ reason }) => label(reason) },
];

function Edges({ around, asList }: { around: GraphNeighbourhood; asList: boolean }) {
  const relations = relationsOf(around);
  const rows = relations.flatMap(({ nodes, wording, direction }) =>
    nodes.toSorted((a, b) => a.name.localeCompare(b.name)).map((node) => ({ ...node, wording, direction })),
  );
  const total = relations.reduce((sum, relation) => sum + relation.total, 0);
  return (
    <Card title={counted(total, "edge")} actions={<ViewSwitch asList={asList} />} flush>
      {asList ? (
        <>
          <Table
            label="Edges"
            rows={rows}
            columns={COLUMNS}
            rowKey={({ id, wording, direction }) => direction + wording + id}
          />
          {rows.length < total && <p class="card-foot muted">{figure(total - rows.length)} more are not listed.</p>}
        </>
      ) : (
        <>
          <div class="card-body">
            <Measured>{(width) => <Diagram node={around.node} relations={relations} width={width} />}</Measured>
          </div>
          <Legend />
        </>
      )}
    </Card>
  );
}

function Links({ node: { kind, name } }: GraphNeighbourhood) {
  if (kind === "server" || kind === "domain") {
    return (
      <a class="button" href={href("catalog", undefined, { [kind]: name })}>
        Its tools in the catalog
      </a>
    );
  }
  return kind === "tool" ? (
    <>
      <a class="button" href={href("catalog", name)}>
        Show in catalog
      </a>
      <a class="button primary" href={href("playground", undefined, { tool: name })}>
        Try it
      </a>
    </>
  ) : null;
}

export function NodeView({ id, asList }: { id: string; asList: boolean }) {
  const around = useApi<GraphNeighbourhood>(`graph/neighbourhood${queryString({ node: id, limit: MOST_OF_A_KIND })}`);
  const description = around.data?.node.description;
  return (
    <Page
      title={id.slice(id.indexOf(":") + 1)}
      back={{ href: href("graph"), title: "Routing graph" }}
      actions={around.data && <Links {...around.data} />}
    >
      {description && <Brief>{description}</Brief>}
      <Loaded from={around}>{(data) => <Edges around={data} asList={asList} />}</Loaded>
    </Page>
  );
}
