/** Reads `.proto` files and their imports. The library's own loader is not used, as it would read any path. */
import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join, posix, sep } from "node:path";
import type { ReflectionObject, Root, Service } from "protobufjs";
import protobuf from "protobufjs";
import { readText } from "../../config/document.js";
import type { Protos } from "../../config/source-kinds.js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import { LIMITS, overSize } from "../../lib/limits.js";

interface ProtoFile {
  name: string;
  /** Absent for a file on the disk, whose name is its path. */
  text?: string;
}

const PARSING = { keepCase: true, alternateCommentMode: true };
/** Standard files that protobufjs ships but does not have built in. */
const SHIPPED = /^google\/protobuf\/(api|descriptor|source_context|type)\.proto$/;

const invalid = (cause: string) => new GatewayError("config_invalid", `Its "proto" can't be used: ${cause}.`);

/** An import of `shop/v1/b.proto` by `x/shop/v1/a.proto` is looked for beside it, and under `x`. */
function foldersNear(importer: string, name: string): string[] {
  const top = importer.lastIndexOf(sep + name.split("/")[0] + sep);
  return top < 0 ? [dirname(importer)] : [dirname(importer), importer.slice(0, top + 1)];
}

function findImport(name: string, importer: ProtoFile, { texts, includeDirs }: Protos): ProtoFile | undefined {
  if (protobuf.common.get(name)) return { name };
  if (SHIPPED.test(name)) return { name: createRequire(import.meta.url).resolve(`protobufjs/${name}`) };
  const given = [name, posix.join(posix.dirname(importer.name), name)].find((key) => Object.hasOwn(texts, key));
  if (given) return { name: given, text: texts[given] };
  const folders = importer.text === undefined ? [...includeDirs, ...foldersNear(importer.name, name)] : includeDirs;
  const path = folders.map((folder) => join(folder, name)).find(existsSync);
  return path ? { name: path } : undefined;
}

function findServices(object: ReflectionObject): Service[] {
  if (object instanceof protobuf.Service) return [object];
  return object instanceof protobuf.Namespace ? object.nestedArray.flatMap(findServices) : [];
}

/** The services of the files that were named, and not those of their imports. */
export async function loadServices(protos: Protos): Promise<Service[]> {
  const root: Root = new protobuf.Root();
  const seen = new Set<string>();
  const missing = new Set<string>();
  let size = 0;

  /** Gives what the file imports. */
  async function add({ name, text }: ProtoFile): Promise<string[]> {
    const builtIn = protobuf.common.get(name);
    // One file may be reached by two paths.
    const identity = builtIn || text !== undefined ? name : await realpath(name).catch(() => name);
    if (seen.has(identity) || (SHIPPED.test(name) && text !== undefined)) return [];
    seen.add(identity);
    if (builtIn) {
      root.addJSON(builtIn.nested ?? {});
      return [];
    }
    const source = text ?? (await readText(name));
    size += source.length;
    if (size > LIMITS.protoBytes) throw new Error(`the files are together ${overSize(LIMITS.protoBytes)}`);
    const { imports = [], weakImports = [] } = protobuf.parse(source.replace(/\r\n?/g, "\n"), root, PARSING);
    return [...imports, ...weakImports];
  }

  const queue: ProtoFile[] = [
    ...protos.paths.map((name) => ({ name })),
    ...Object.entries(protos.texts).map(([name, text]) => ({ name, text })),
  ];
  const lastNamed = queue.at(-1);
  let services: Service[] = [];
  for (const file of queue) {
    const imports = await add(file).catch((error: unknown) => {
      throw invalid(`${file.name}: ${messageOf(error)}`);
    });
    for (const name of imports) {
      const found = findImport(name, file, protos);
      if (found) queue.push(found);
      else missing.add(name);
    }
    if (file === lastNamed) services = findServices(root);
  }

  // Many imports only declare options, so one that is missing matters only if a type is missing too.
  try {
    root.resolveAll();
  } catch (error) {
    const remedy = protos.paths.length > 0 ? 'Add their folder to "include_dirs"' : 'Add them to "proto"';
    const imports = missing.size > 0 ? `. These imports were not found: ${[...missing].join(", ")}. ${remedy}` : "";
    throw invalid(messageOf(error) + imports);
  }
  if (services.length === 0) throw invalid("it declares no service");
  return services;
}
