// The default config and data folders are worked out from the home that a process starts with. Commands run in the
// tests' own process, so it gets an empty home before any of the gateway is loaded, and can't reach the real one.
import { mkdirSync } from "node:fs";
import { join } from "node:path";

const home = join(process.env.TEST_SCRATCH, `home-${process.pid}`);
mkdirSync(home, { recursive: true });
Object.assign(process.env, { HOME: home, USERPROFILE: home });
for (const name of ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "APPDATA", "LOCALAPPDATA"]) delete process.env[name];
