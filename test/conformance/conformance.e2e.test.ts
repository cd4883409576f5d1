import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connectClient, textOf } from "../support/clients.js";
import { startHttpGateway } from "../support/processes.js";
import { fromRoot, sandbox } from "../support/sandbox.js";
import { requiredScenarios, runSuite, shortfalls } from "./suite.js";

/** `optional` names scenarios that the suite runs but doesn't score, and that the gateway passes too. */
const VERSIONS = [
  { version: "2025-11-25", scenarios: 30, optional: ["server-session-lifecycle"] },
  {
    version: "2026-07-28",
    scenarios: 37,
    optional: ["http-header-validation", "http-custom-header-server-validation"],
  },
];

test.for(VERSIONS)(
  "all $scenarios scenarios that $version requires pass through the gateway",
  { timeout: 180_000 },
  async ({ version, scenarios, optional }, { skip }) => {
    skip(Number.parseInt(process.versions.node, 10) < 22, "The conformance suite needs Node 22 or later.");
    const box = sandbox();
    const args = [fromRoot("test/conformance/upstream/main.mjs"), version];
    box.writeConfig({
      mcpServers: { upstream: { command: process.execPath, args, prefix: false } },
      tool_exposure_mode: "direct_flat",
      http: { auth: "none" },
      policy: { read: "allow", write: "allow", privileged: "allow", destructive: "allow" },
    });
    const { url } = await startHttpGateway(box);
    // Some checks wait only half a second, which is too little for a server to launch.
    const { call } = await connectClient(box, { over: "http", url });
    expect(textOf(await call("test_simple_text"))).toBe("Just words.");

    const { status, checks, output } = await runSuite(`${url}/mcp`, version, mkdtempSync(join(box.home, "results-")));

    const required = requiredScenarios(version);
    expect(required).toHaveLength(scenarios);
    const problemsOf = (name) => shortfalls(checks.get(name)).map((why) => `${name}: ${why}`);
    expect([...required, ...optional].flatMap(problemsOf)).toEqual([]);
    expect(status, output).toBe(0);
  },
);
