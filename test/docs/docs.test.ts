import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const filesIn = (folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((file) => join(folder, file));
const PAGES = ["README.md", "CHANGELOG.md", ...filesIn("docs").filter((file) => file.endsWith(".md"))];

const read = (file) => readFileSync(join(ROOT, file), "utf8");
const proseOf = (page) => read(page).replace(/^```[\s\S]*?^```/gm, "");
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link in the docs leads to a file and a heading that exist", () => {
  const broken = PAGES.flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      const works = existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
      return works ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test("every file that the docs name in the source, and every page that the source names, exists", () => {
  const sources = filesIn("src").filter((file) => file.endsWith(".ts"));
  const named = [
    ...PAGES.flatMap((page) => read(page).match(/(?<=`)(?:src|test|scripts|training)\/[\w./-]+(?=`)/g) ?? []),
    ...sources.flatMap((file) => read(file).match(/\bdocs\/[\w/-]+\.md/g) ?? []),
  ];
  expect(named.length).toBeGreaterThan(10);
  expect(named.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

test("the manual stays short enough to read", () => {
  const manual = PAGES.filter((page) => !page.startsWith(join("docs", "reference")));
  expect(manual.flatMap((page) => read(page).split(/\s+/)).length).toBeLessThanOrEqual(25_000);
});
