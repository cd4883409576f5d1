import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";

const SCRIPT = fileURLToPath(new URL("../../scripts/check-layers.mjs", import.meta.url));

function check(files) {
  const root = mkdtempSync(join(tmpdir(), "toolcaddy-layers-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  }
  return spawnSync(process.execPath, [SCRIPT, root], { encoding: "utf8" });
}

test("imports of earlier layers pass", () => {
  const { status } = check({
    "calls/call.ts": 'import { save } from "../store/events.js";',
    "features/sql/node.ts": 'import { put } from "../registry/tools.js";',
  });
  expect(status).toBe(0);
});

test.each([
  'import { scan } from "../policy/scan.js";',
  'import type {\n  Finding,\n} from "../policy/scan.js";',
  'export type { Finding } from "../policy/scan.js";',
  'type Scan = typeof import("../policy/scan.js");',
  'await import("../policy/scan.js");',
  'import "../policy/scan.js";',
])("an import of a later layer fails: %s", (text) => {
  const { status, stdout } = check({ "store/trust.ts": text });
  expect(status).toBe(1);
  expect(stdout).toContain("store/trust.ts imports policy/scan.ts");
});

test("a cycle of features fails", () => {
  const { status, stdout } = check({
    "features/a/index.ts": 'import "../b/index.js";',
    "features/b/index.ts": 'import "../c/index.js";',
    "features/c/index.ts": 'import type { A } from "../a/index.js";',
  });
  expect(status).toBe(1);
  expect(stdout).toContain("a -> b -> c -> a");
});

test("a folder that is no layer fails, and so does an empty tree", () => {
  expect(check({ "misc/helpers.ts": "" }).status).toBe(1);
  expect(check({}).status).toBe(1);
});
