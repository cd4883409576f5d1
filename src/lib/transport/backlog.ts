/** Bounds the notifications that wait for a slow reader. */

/** How much may wait for a reader before notifications are dropped. */
const MAX_BACKLOG_BYTES = 4 * 1024 * 1024;
const EXPENDABLE = new Set(["notifications/progress", "notifications/message"]);

/**
 * Bounds the notifications that wait for a peer which has stopped reading. Pausing their server instead would stall its
 * other callers. Past the limit, progress and logs are dropped, and a notice of a change waits only once.
 */
export class Backlog {
  #bytes = 0;
  readonly #notices = new Set<string>();

  /** Returns a function to call once the message has been sent, or undefined if the message must be dropped. */
  admit(text: string, methodOf: () => unknown): (() => void) | undefined {
    const method = this.#bytes > MAX_BACKLOG_BYTES ? String(methodOf()) : "";
    const isNotice = method.startsWith("notifications/") && method !== "notifications/cancelled";
    if (isNotice) {
      if (EXPENDABLE.has(method) || this.#notices.has(text) || this.#bytes > 2 * MAX_BACKLOG_BYTES) return undefined;
      this.#notices.add(text);
    }
    this.#bytes += text.length;
    return () => {
      this.#bytes -= text.length;
      if (isNotice) this.#notices.delete(text);
    };
  }
}

function methodOfEvent(event: string): unknown {
  const data = /^data: ?(\{.*)$/m.exec(event)?.[1];
  return data && JSON.parse(data).method;
}

/** The SDK queues an event stream without limit, one event a chunk. This empties that queue into a bounded one. */
export function withBoundedBacklog(response: Response): Response {
  if (!response.body || !response.headers.get("content-type")?.includes("text/event-stream")) return response;
  const backlog = new Backlog();
  const decoder = new TextDecoder();
  const admitting = new TransformStream<Uint8Array, { text: string; left(): void }>(
    {
      transform(chunk, sink) {
        const text = decoder.decode(chunk);
        const left = backlog.admit(text, () => methodOfEvent(text));
        if (left) sink.enqueue({ text, left });
      },
    },
    undefined,
    { highWaterMark: Number.POSITIVE_INFINITY },
  );
  const leaving = new TransformStream<{ text: string; left(): void }, Uint8Array>({
    transform({ text, left }, sink) {
      left();
      sink.enqueue(Buffer.from(text));
    },
  });
  return new Response(response.body.pipeThrough(admitting).pipeThrough(leaving), response);
}
