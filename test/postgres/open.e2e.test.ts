import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { openStore } from "../../src/store/store.js";
import { run } from "../support/commands.js";
import { canStartPostgres, queryAt, startPostgres } from "../support/postgres.js";
import { sandbox } from "../support/sandbox.js";

const PASSWORD = "se/cr#et?@%41";
const ENCODED = encodeURIComponent(PASSWORD);

/** The message and the hint, or "opened". */
async function outcomeAt(url) {
  try {
    const { databaseUrl } = await loadConfig({ database_url: url });
    await (await openStore({ url: databaseUrl }, "default")).close();
    return "opened";
  } catch ({ code, message, hint = "" }) {
    const text = `${code}: ${message} ${hint}`;
    expect(text).not.toMatch(/se\/cr|se%2Fcr|hunter2/);
    return text;
  }
}

test.each([PASSWORD, "123/hunter2", "hunter2?x", "12#hunter2", "hunter2%"])(
  "the password %s must be percent-encoded",
  async (password) => {
    const failure = await loadConfig({ database_url: `postgres://app:${password}@host.invalid/db` }).catch(
      (error) => error,
    );
    expect(failure).toMatchObject({ code: "config_invalid", message: expect.stringMatching(/%2F.*PGPASSWORD/) });
    expect(failure.message).not.toMatch(/se\/cr|hunter2/);
  },
);

test("a server that never answers is given up on, and so is a closed port", async () => {
  const server = createServer((socket) => socket.resume()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `postgres://app:hunter2@127.0.0.1:${server.address().port}/db?password=hunter2`;
  expect(await outcomeAt(`${url}&sslmode=on`)).toMatch(/^config_invalid.*verify-full/);
  expect(await outcomeAt(url)).toMatch(/^store_unavailable.*app@127.0.0.1.*did not answer.*host and port/);
  await new Promise((closed) => server.close(closed));
  expect(await outcomeAt(url)).toMatch(/ECONNREFUSED.*is running/);
});

describe.skipIf(!canStartPostgres())("a server that asks for a password", () => {
  test("each fault names its cause and the next step", async () => {
    const server = await startPostgres();
    onTestFinished(server.remove);
    const admin = (text, database = "postgres") => queryAt(new URL(database, server.url).href, text);
    const at = (database, password = ENCODED) =>
      new URL(database, server.url.replace("postgres@", `app:${password}@`)).href;
    await admin(`create user app password '${PASSWORD}'`);
    await admin("create database team");
    await admin("create database latin owner app encoding 'LATIN1' locale 'C' template template0");
    const [{ hba_file: rules }] = await admin("show hba_file");
    await admin(`copy (values ('host all app all scram-sha-256'), ('host all all all trust')) to '${rules}'`);
    await admin("select pg_reload_conf()");

    await expect.poll(() => outcomeAt(at("none", "hunter2"))).toMatch(/authentication failed.*percent-encoded/);
    expect(await outcomeAt(at("team", ""))).toMatch(/none was given.*PGPASSWORD/);
    expect(await outcomeAt(at("none"))).toMatch(/"none" does not exist.*createdb/);
    expect(await outcomeAt(at("latin"))).toMatch(/LATIN1.*--encoding UTF8/);
    expect(await outcomeAt(at("team?sslmode=require"))).toMatch(/does not support SSL.*sslmode=disable/);
    expect(await outcomeAt(at("team?sslmode=verify-ca"))).toMatch(/sslrootcert=FILE/);
    expect(await outcomeAt(at("team"))).toMatch(/permission denied.*create schema toolcaddy authorization/);
    await admin("create schema toolcaddy authorization app", "team");
    expect(await outcomeAt(at("team?sslmode=disable"))).toBe("opened");

    const box = sandbox();
    const up = { command: process.execPath, args: ["-e", "console.error('saw', JSON.stringify(process.env))"] };
    box.writeConfig({ database_url: "$DATABASE_URL", mcpServers: { up } });
    const env = { DATABASE_URL: at("team"), PGPASSWORD: PASSWORD };
    await run(box, ["sync"], { env });
    const shown = await Promise.all([["status"], ["server", "logs", "up"]].map((args) => run(box, args, { env })));
    expect(shown[0].stdout).toMatch(/Store +postgres:\/\/app@127.0.0.1:\d+\/team/);
    expect(shown[1].stdout).toContain("saw {");
    expect(JSON.stringify(shown)).not.toMatch(/se\/cr|se%2Fcr|PGPASSWORD|DATABASE_URL/);
  });
});
