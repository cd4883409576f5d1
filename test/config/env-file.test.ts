import { expect, test } from "vitest";
import { endpoints, scratchHome } from "./files.js";

test.each([
  "A=1\n   \nB=two words\n",
  "\ufeffA=1\r\n\t\r\nB=two words\r\n",
  "A=1\rB=two words",
  '\tA\t=\t1\n  # A comment\nB="two words" # Another',
  "export A=1\nexport\tB='two words'",
  "A title\nA=1\n\u00a0\nB=two words  ",
])("an envFile of %j gives both variables", async (content) => {
  const { save, load } = scratchHome();
  const config = await load("config.json", { mcpServers: { s: { command: "x", envFile: save(".env", content) } } });
  expect(endpoints(config).s.env).toEqual({ A: "1", B: "two words" });
});
