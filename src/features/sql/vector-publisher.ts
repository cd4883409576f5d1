/** Copies vectors from the store to the SQL view, and blends those that outside workers deliver. */
import { forEachInSlices } from "../../lib/async.js";
import { messageOf } from "../../lib/errors.js";
import type { Log } from "../../lib/log.js";
import { embedBlends } from "../../search/vector/passages.js";
import type { VectorStore } from "../../store/derived.js";
import type { Delivery } from "../../store/postgres/surface/published.js";
import type { SurfaceSession } from "../../store/postgres/surface/session.js";

const COPY_BATCH = 500;
/** Asking the store about a long list takes long, so it is asked less often. */
const REST_MS_PER_KEY = 0.2;
/** After this long, copying gives way to a change in the catalog. */
const COPY_MS = 500;

/** One model's vectors of the published tools. */
interface Mirror {
  published: Set<string>;
  lacking: Set<string>;
  /** The keys whose tools have changed since it was last brought up to date. Absent at first, when any may have. */
  touched?: string[];
  /** What is still to be asked for in this round. */
  unasked: string[];
  restUntil: number;
}

type Keys = ReadonlyMap<string, unknown>;

/** It also decides which model's vectors the view shows. One lasts for as long as its node leads. */
export class VectorPublisher {
  private readonly mirrors = new Map<string, Mirror>();

  constructor(
    private readonly session: SurfaceSession,
    private readonly vectors: VectorStore,
    private readonly ownModel: string,
    private readonly log: Log,
  ) {}

  /** Takes the keys of the tools that came, went or changed. */
  noteChanges(keys: readonly string[]): void {
    for (const mirror of this.mirrors.values()) mirror.touched &&= mirror.touched.concat(keys);
  }

  /** Says whether there is more to do at once. */
  async publish(keys: Keys, eager: boolean): Promise<boolean> {
    const shown = await this.session.shownModel();
    const own = await this.copy(this.ownModel, keys, eager);
    const other = shown && shown.id !== this.ownModel ? await this.copy(shown.id, keys, eager) : undefined;
    // While any node has the old model it stays, so the view can't go back and forth as the lead changes hands.
    if (!shown || (other && !shown.inUse && other.unasked.length === 0 && own.published.size >= other.published.size)) {
      await this.session.showOwnModel();
      if (shown) this.mirrors.delete(shown.id);
    }
    const blended = await this.blendDeliveries();
    return blended || own.unasked.length > 0 || Boolean(other?.unasked.length);
  }

  private async copy(model: string, keys: Keys, eager: boolean): Promise<Mirror> {
    const mirror = this.mirrors.get(model) ?? {
      published: new Set(await this.session.vectors.keys(model)),
      lacking: new Set(),
      unasked: [],
      restUntil: 0,
    };
    this.mirrors.set(model, mirror);
    const due = eager || (mirror.unasked.length === 0 && performance.now() >= mirror.restUntil);
    if (mirror.touched?.length !== 0) await this.applyChanges(model, mirror, keys);
    if (due) mirror.unasked = [...mirror.lacking];
    for (const end = performance.now() + COPY_MS; mirror.unasked.length > 0 && performance.now() < end; ) {
      const asked = mirror.unasked.splice(-COPY_BATCH).filter((key) => mirror.lacking.has(key));
      await this.put(model, await this.vectors.get(model, asked));
      mirror.restUntil = performance.now() + mirror.lacking.size * REST_MS_PER_KEY;
    }
    return mirror;
  }

  /** What is new is asked for at once, and the rest in its turn. */
  private async applyChanges(model: string, mirror: Mirror, keys: Keys): Promise<void> {
    const { published, lacking, unasked, touched = [...published, ...keys.keys()] } = mirror;
    const unused: string[] = [];
    mirror.touched = [];
    await forEachInSlices(touched, (key) => {
      if (!keys.has(key)) {
        lacking.delete(key);
        if (published.delete(key)) unused.push(key);
      } else if (!published.has(key) && !lacking.has(key)) {
        lacking.add(key);
        unasked.push(key);
      }
    });
    await this.session.vectors.drop(model, unused);
    await this.session.vectors.discardStrays();
  }

  private async put(model: string, vectors: ReadonlyMap<string, Float32Array>): Promise<void> {
    const mirror = this.mirrors.get(model);
    if (!mirror) return;
    await this.session.vectors.put(model, vectors);
    for (const key of vectors.keys()) {
      mirror.published.add(key);
      mirror.lacking.delete(key);
    }
  }

  private async blend({ weights, embeddings }: Delivery): Promise<Float32Array | undefined> {
    const passages = weights.map((weight, at) => ({ weight, text: String(at) }));
    try {
      return (await embedBlends([passages], async () => embeddings.map((each) => Float32Array.from(each))))[0];
    } catch (error) {
      this.log.warn(`A worker's embeddings of a tool are pending again. ${messageOf(error)}`);
    }
  }

  private async blendDeliveries(): Promise<boolean> {
    const deliveries = await this.session.vectors.deliveries();
    if (deliveries.length === 0) return false;
    for (const model of new Set(deliveries.map((delivery) => delivery.model))) {
      const blends = new Map<string, Float32Array>();
      for (const delivery of deliveries) {
        const vector = delivery.model === model && (await this.blend(delivery));
        if (vector) blends.set(delivery.key, vector);
      }
      await this.vectors.put(model, blends);
      // Read back, since a node may have stored its own first.
      await this.put(model, await this.vectors.get(model, [...blends.keys()]));
    }
    await this.session.vectors.discard(deliveries);
    return true;
  }
}
