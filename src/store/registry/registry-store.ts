import type { Database } from "../database.js";
import { type Place, readRestrictions } from "../restrictions.js";
import { readHeldListings } from "./held.js";
import { readVersionRange, readVersions, type VersionScope } from "./history.js";
import { readSources, readTools } from "./rows.js";
import { type RegistryWrite, writeRegistry } from "./write.js";

export function createRegistryStore(db: Database) {
  return {
    read: (ids: readonly string[]) => readTools(db, ids),
    sources: (names: readonly string[]) => readSources(db, db.read, names),
    restrictions: (places: readonly Place[]) => readRestrictions(db, db.read, places),
    versions: (toolId: string, scope: VersionScope = {}) => readVersions(db, toolId, scope),
    version: async (toolId: string, number: number, scope: VersionScope = {}) =>
      (await readVersions(db, toolId, scope, number)).at(0),
    versionRange: (toolId: string, scope: VersionScope = {}) => readVersionRange(db, toolId, scope),
    listings: (sources: readonly string[]) => readHeldListings(db, sources),
    write: (write: RegistryWrite) => writeRegistry(db, write),
  };
}
