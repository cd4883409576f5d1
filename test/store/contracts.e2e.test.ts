// The store's contract tests again, on PostgreSQL: see DATABASES in contract-rig.ts.
import.meta.glob("./contract-*.test.ts", { eager: true });
