// The workers that have joined over gRPC, and the scheduling of queries on them.
import { EventEmitter, once } from 'node:events';
import { serialize } from 'node:v8';
import { type Chunk, QuernError, type WorkerReport } from '@quern/core';
import { type Address, type Connection, Link, type Listener, listen, type Member } from '@quern/rpc';
import type { Logger } from 'pino';
import { assignSegments, chooseWorker, scannedSegments } from './assignment.ts';
import type { Cluster, Query } from './cluster.ts';
import { RunningQuery } from './running-query.ts';

interface JoinedWorker extends Member {
  readonly link: Link;
}

export class RemoteCluster implements Cluster {
  private readonly logger: Logger;
  private readonly joins = new EventEmitter();
  private readonly running = new Map<number, RunningQuery>();
  private workers: JoinedWorker[] = [];
  private lastQuery = 0;
  private server?: Listener;

  constructor(logger: Logger) {
    this.logger = logger;
  }

  get workerCount(): number {
    return Math.max(1, this.workers.length);
  }

  /** Returns the port on which workers can join. */
  async listen(address: Address, token: string): Promise<number> {
    this.server = await listen('Coordinator/Join', address, token, (caller, connection) =>
      this.admit(caller, connection),
    );
    return this.server.port;
  }

  async waitForWorkers(count: number): Promise<void> {
    while (this.workers.length < count) await once(this.joins, 'join');
  }

  async execute(query: Query, onResult: (chunk: Chunk) => Promise<void>, signal: AbortSignal): Promise<WorkerReport[]> {
    signal.throwIfAborted();
    const { queryId, fragments, settings } = query;
    const workers = this.workersFor(query);
    const plan = serialize({ queryId, fragments, settings });
    const addresses = workers.map(({ address }) => address);
    const links = workers.map(({ link }) => link);
    const shares = assignSegments(scannedSegments(fragments), addresses);
    const number = ++this.lastQuery;
    for (const [index, link] of links.entries()) {
      link.send({ query: number, task: { plan, distributed: links.length > 1, ownSegments: shares[index] } });
    }
    const running = new RunningQuery(number, fragments.length - 1, links);
    const onAbort = (): void => running.fail(signal.reason);
    this.running.set(number, running);
    signal.addEventListener('abort', onAbort);
    try {
      return await running.collect(onResult);
    } finally {
      signal.removeEventListener('abort', onAbort);
      this.running.delete(number);
    }
  }

  async close(): Promise<void> {
    for (const { link } of this.workers) link.close(new Error('the coordinator is shutting down'));
    this.server?.close();
  }

  private workersFor({ queryId, fragments }: Query): readonly JoinedWorker[] {
    if (this.workers.length === 0) throw new QuernError('network', 'No worker is connected to the coordinator');
    if (fragments.some(({ placement }) => placement !== 'single')) return this.workers;
    const addresses = this.workers.map(({ address }) => address);
    return [this.workers[chooseWorker(scannedSegments(fragments).at(0)?.id ?? queryId, addresses)]];
  }

  private admit(member: Member, connection: Connection): void {
    const link: Link = new Link({
      onFrame: (frame) => this.running.get(frame.query)?.onFrame(link, frame),
      onClose: (reason) => this.remove(worker, reason),
    });
    const worker = { ...member, link };
    link.attach(connection);
    this.setWorkers([...this.workers, worker]);
    this.logger.info({ worker: worker.address, workers: this.workers.length }, 'worker joined');
    this.joins.emit('join');
  }

  private remove(worker: JoinedWorker, reason: Error): void {
    const error = new QuernError('network', `Lost worker ${worker.address}: ${reason.message}`);
    for (const running of this.running.values()) running.onFailure(worker.link, error);
    this.setWorkers(this.workers.filter((other) => other !== worker));
    this.logger.info({ worker: worker.address, workers: this.workers.length, reason: reason.message }, 'worker left');
  }

  private setWorkers(workers: JoinedWorker[]): void {
    this.workers = workers;
    for (const { link } of workers) link.send({ members: { workers } });
  }
}
