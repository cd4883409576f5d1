import { type Kysely, sql } from "kysely";

export async function createConfigPaths<Tables>(db: Kysely<Tables>): Promise<void> {
  await sql`create table config_paths (
    path text primary key, file text not null, workspace text not null, servers text not null, doubts text not null)`.execute(
    db,
  );
}
