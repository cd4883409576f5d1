import { SAFETY_CLASSES } from "../../../src/domain/safety-class.js";
import type { GraphOverview } from "../../../src/operations/graph.js";
import { counted, figure, label } from "../../lib/format.js";
import { href, setQuery } from "../../lib/router.js";
import { useApi } from "../../lib/use-api.js";
import { Input } from "../../ui/controls.js";
import { Card, Page } from "../../ui/layout.js";
import { Empty, Loaded } from "../../ui/states.js";
import { type Column, Table } from "../../ui/table.js";
import { Text } from "../../ui/text.js";
import { Clusters, type Domain, type Owner, SHOWN } from "./clusters.js";
import { ViewSwitch } from "./parts.js";

/** The domains whose name has the text, and the others with just those of their owners whose name has it. */
function narrowed(domains: Domain[], text: string): Domain[] {
  const fits = ({ name }: Domain | Owner) => name.toLowerCase().includes(text.trim().toLowerCase());
  return domains
    .map((domain) => (fits(domain) ? domain : { ...domain, owners: domain.owners.filter(fits) }))
    .filter(({ owners }) => owners.length > 0);
}

const link = ({ id, name }: Domain | Owner) => (
  <a href={href("graph", id)}>
    <Text>{name}</Text>
  </a>
);

const COLUMNS: Column<Owner & { domain: Domain }>[] = [
  { heading: "Server or agent", kind: "main", cell: link },
  { heading: "Kind", cell: ({ kind }) => label(kind) },
  { heading: "Domain", cell: ({ domain }) => link(domain) },
  ...SAFETY_CLASSES.map((each) => ({
    heading: label(each),
    kind: "number" as const,
    cell: ({ safety }: Owner) => figure(safety[each]),
  })),
];

export function Domains({ query }: { query: URLSearchParams }) {
  const [text, asList] = [query.get("text") ?? "", query.has("list")];

  function body({ domains }: GraphOverview) {
    const fitting = narrowed(domains, text);
    const shown = fitting.slice(0, SHOWN.domains);
    const rows = shown.flatMap((domain) => domain.owners.slice(0, SHOWN.owners).map((owner) => ({ ...owner, domain })));
    if (shown.length === 0) {
      return (
        <Card flush>
          <Empty
            icon="graph"
            title={domains.length > 0 ? "No domain, server or agent has that name" : "Nothing to route yet"}
          >
            The graph has the tools that you may use now. Look for one in the{" "}
            <a href={href("catalog", undefined, { text })}>catalog</a>.
          </Empty>
        </Card>
      );
    }
    const owners = fitting.reduce((sum, domain) => sum + domain.owners.length, 0);
    return (
      <>
        {asList ? (
          <Card flush>
            <Table
              label="Servers and agents"
              rows={rows}
              columns={COLUMNS}
              rowKey={({ id, domain }) => domain.id + id}
            />
          </Card>
        ) : (
          <Clusters domains={shown} />
        )}
        <p class="muted" role="status">
          {counted(fitting.length, "domain")}, with{" "}
          {counted(
            fitting.reduce((sum, { tools }) => sum + tools, 0),
            "tool",
          )}
          .{rows.length < owners && " Only the largest are shown: type a name to find another."}
        </p>
      </>
    );
  }

  return (
    <Page title="Routing graph" lead="Which servers and agents handle each domain. Choose one to follow its edges.">
      <div class="filters">
        <Input
          label="Filter"
          type="search"
          placeholder="Domain, server, agent"
          value={text}
          onChange={(text) => setQuery({ text }, { replace: true })}
        />
        <ViewSwitch asList={asList} />
      </div>
      <Loaded from={useApi<GraphOverview>("graph")}>{body}</Loaded>
    </Page>
  );
}
