// Sends events to a catalog: in batches where it takes them, and otherwise a few at a time.

import { InputError } from "../../model/errors.ts";
import { type EndpointOptions, EventReceiver } from "./endpoint.ts";

export interface SendOptions extends EndpointOptions {
  /** 1 turns batches off. */
  readonly batchSize?: number | undefined;
  /** How many single events are on their way at once. */
  readonly concurrency?: number | undefined;
  readonly onProgress?: ((sent: number) => void) | undefined;
}

export interface SendSummary {
  readonly sent: number;
  /** Without its query. */
  readonly url: string;
}

const MAX_BATCH_CHARACTERS = 1_000_000;
/** These fault one event, and the next may be fine. */
const REFUSALS = [400, 413, 422];
/** A server that refuses this many, and takes none, will take none. */
const MAX_REFUSED_AT_FIRST = 20;

/** Throws an InputError unless the server took every event. An event that is sent twice does no harm. */
export async function sendEvents(events: Iterable<object>, options: SendOptions): Promise<SendSummary> {
  return new Delivery(options).send(events);
}

class Delivery {
  private readonly options: SendOptions;
  private readonly endpoint: EventReceiver;
  private batches: "untried" | "taken" | "off" = "untried";
  private sent = 0;
  private readonly refusals: string[] = [];
  private failure: string | undefined;

  constructor(options: SendOptions) {
    this.options = options;
    this.endpoint = new EventReceiver(options);
  }

  async send(events: Iterable<object>): Promise<SendSummary> {
    const { batchSize = 100 } = this.options;
    if (batchSize <= 1 || !this.endpoint.mayTakeBatches) this.batches = "off";
    for (const batch of inBatches(events, batchSize > 1 ? batchSize : 100)) {
      await this.sendSingly(this.batches === "off" ? batch : await this.sendBatch(batch));
      if (this.failure) break;
    }
    const { sent, refusals, failure, endpoint } = this;
    if (!failure && refusals.length === 0) return { sent, url: endpoint.shown };
    const refused = refusals.length > 0 ? ` It refused ${refusals.length}, first ${refusals[0]}.` : "";
    const stopped = failure ? `, then stopped: ${failure}` : "";
    throw new InputError(`Sent ${sent} event${sent === 1 ? "" : "s"} to ${endpoint.shown}${stopped}.${refused}`);
  }

  /** Gives the events that are still to be sent. */
  private async sendBatch(batch: readonly string[]): Promise<readonly string[]> {
    const reply = await this.endpoint.post(`[${batch.join(",")}]`, "/batch");
    if (reply.ok) {
      this.batches = "taken";
      const left = notTaken(batch, reply.text);
      this.count(batch.length - left.length);
      return left;
    }
    // Servers and gateways turn away a path that they lack with almost any status, so a single event decides.
    if (reply.status === undefined || reply.status === 429) this.failure = reply.reason;
    else if (this.batches === "untried") this.batches = "off";
    return batch;
  }

  private async sendSingly(bodies: readonly string[]): Promise<void> {
    const queue = bodies.values();
    const work = async (): Promise<void> => {
      for (const body of queue) {
        if (this.failure) return;
        const reply = await this.endpoint.post(body);
        if (reply.ok) this.count(1);
        else if (!REFUSALS.includes(reply.status ?? 0)) this.failure ??= reply.reason;
        else this.refusals.push(`${subjectOf(body)}: ${reply.reason}`);
        if (this.sent === 0 && this.refusals.length >= MAX_REFUSED_AT_FIRST) this.failure ??= "it takes none of them";
      }
    };
    await Promise.all(Array.from({ length: Math.max(this.options.concurrency ?? 4, 1) }, work));
  }

  private count(sent: number): void {
    this.sent += sent;
    this.options.onProgress?.(this.sent);
  }
}

function* inBatches(events: Iterable<object>, size: number): Generator<string[]> {
  let batch: string[] = [];
  let characters = 0;
  for (const event of events) {
    const body = JSON.stringify(event);
    if (batch.length > 0 && (batch.length >= size || characters + body.length > MAX_BATCH_CHARACTERS)) {
      yield batch;
      [batch, characters] = [[], 0];
    }
    batch.push(body);
    characters += body.length;
  }
  if (batch.length > 0) yield batch;
}

/** A batch can be taken in part. Where the reply does not say which events failed, any may have. */
function notTaken(batch: readonly string[], reply: string): readonly string[] {
  let result: { status?: unknown; summary?: { failed?: unknown }; failed_events?: unknown };
  try {
    result = Object(JSON.parse(reply));
  } catch {
    return [];
  }
  const listed = Array.isArray(result.failed_events) ? result.failed_events : [];
  const indexes = new Set(listed.map((event) => event?.index));
  const failed = batch.filter((_, index) => indexes.has(index));
  const expected = Math.max(
    Number(result.summary?.failed) || 0,
    listed.length,
    Number(result.status === "partial_success"),
  );
  return failed.length < expected ? batch : failed;
}

function subjectOf(body: string): string {
  const { job, dataset } = JSON.parse(body);
  return (job ?? dataset)?.name ?? "an event";
}
