// The model process. Its channel to the gateway is all that keeps it alive.
import { setImmediate as readMessages } from "node:timers/promises";
import { messageOf } from "../../lib/errors.js";
import { type Encoder, loadEncoder } from "./encoder.js";
import { type Lane, LOAD_ID, type ModelReply, type ModelRequest, packVector } from "./protocol.js";

interface Job {
  id: number;
  texts: string[];
  vectors: string[];
}

const lanes: Record<Lane, Map<number, Job>> = { query: new Map(), document: new Map() };
let working = false;

function reply(message: ModelReply): void {
  process.send?.(message, (error: Error | null) => error && process.exit());
}

function drop(id: number): void {
  lanes.query.delete(id);
  lanes.document.delete(id);
}

function nextJob(): Job | undefined {
  return (lanes.query.size > 0 ? lanes.query : lanes.document).values().next().value;
}

/** Looks for new messages after each text, so a query waits for one document at most. */
async function work(encode: Encoder): Promise<void> {
  working = true;
  for (let job = nextJob(); job; job = nextJob()) {
    const { id, texts, vectors } = job;
    try {
      vectors.push(packVector(await encode(texts[vectors.length] ?? "")));
      if (vectors.length === texts.length) {
        drop(id);
        reply({ id, vectors });
      }
    } catch (error) {
      drop(id);
      reply({ id, error: messageOf(error) });
    }
    await readMessages();
  }
  working = false;
}

process.on("disconnect", () => process.exit());

try {
  const encode = await loadEncoder(JSON.parse(process.argv[2] ?? ""));
  // A model that loads but can't embed is found out here, and the first query is spared the first run's set-up.
  await encode("ready");
  process.on("message", (request: ModelRequest) => {
    if (request.kind === "cancel") return drop(request.id);
    lanes[request.kind].set(request.id, { id: request.id, texts: request.texts, vectors: [] });
    if (!working) void work(encode);
  });
  reply({ id: LOAD_ID, vectors: [] });
} catch (error) {
  reply({ id: LOAD_ID, error: messageOf(error) });
}
