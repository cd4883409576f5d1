/** The model's process. It embeds one text at a time, so a lone query waits for one document at most. */
import { setImmediate as readMessages } from "node:timers/promises";
import { oneAtATime } from "../../lib/async.js";
import { answerRequests } from "../../lib/processes/helper-process.js";
import { loadEncoder } from "./encoder.js";
import { type Lane, type ModelRequest, packVector } from "./protocol.js";

/** Embeds a request's next text, and says whether the request is finished. */
type Job = () => Promise<boolean>;

/** Queries go first except at each such turn, or steady searches would keep new tools from ever being embedded. */
const DOCUMENT_TURN = 8;

const queues: Record<Lane, Set<Job>> = { query: new Set(), document: new Set() };
const encoder = loadEncoder(JSON.parse(process.argv[2] ?? ""));
// A failure to load is reported in the reply to each request.
encoder.catch(() => {});

/** Requests take turns, so that a search doesn't wait for all the texts of a scan or of a tenant's lessons. */
async function advance(job: Job, queue: Set<Job>): Promise<void> {
  queue.delete(job);
  if (!(await job())) queue.add(job);
}

const drain = oneAtATime(async () => {
  for (let turn = 1; queues.query.size + queues.document.size > 0; turn++) {
    const [first, second] = turn % DOCUMENT_TURN ? [queues.query, queues.document] : [queues.document, queues.query];
    const queue = first.size > 0 ? first : second;
    const [job] = queue;
    if (job) await advance(job, queue);
    await readMessages();
  }
});

answerRequests<ModelRequest, string[]>(async ({ lane, texts }, isCancelled) => {
  const encode = await encoder;
  const vectors: string[] = [];
  return new Promise((resolve, reject) => {
    queues[lane].add(async () => {
      try {
        if (!isCancelled()) vectors.push(packVector(await encode(texts[vectors.length] ?? "")));
        if (vectors.length < texts.length && !isCancelled()) return false;
        resolve(vectors);
      } catch (error) {
        reject(error);
      }
      return true;
    });
    void drain();
  });
});
