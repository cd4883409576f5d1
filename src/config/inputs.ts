/** What loading a config takes from the disk. Loading reads files only through here, so that a load can be checked later. */
import { existsSync, statSync } from "node:fs";
import { readFile, realpath } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";

/** Says whether one input is still as it was. */
export type InputCheck = () => Promise<boolean>;

const recordings = new Set<InputCheck[]>();

function recorded<Answer>(read: (path: string) => Answer): (path: string) => Answer {
  return (path) => {
    const answer = read(path);
    const isSame = async () => {
      const [before, now] = await Promise.allSettled([answer, (async () => read(path))()]);
      return isDeepStrictEqual(before, now);
    };
    for (const checks of recordings) checks.push(isSame);
    return answer;
  };
}

export const exists = recorded((path) => existsSync(path));
export const isFile = recorded((path) => existsSync(path) && statSync(path).isFile());
export const readBytes = recorded((path) => readFile(path));
export const realPath = recorded((path) => realpath(path));

/** Also gives a check for each read made meanwhile. Those of another load may be among them, which only makes them stricter. */
export async function recordInputs<Result>(load: () => Promise<Result>): Promise<[Result, InputCheck[]]> {
  const checks: InputCheck[] = [];
  recordings.add(checks);
  try {
    return [await load(), checks];
  } finally {
    recordings.delete(checks);
  }
}
