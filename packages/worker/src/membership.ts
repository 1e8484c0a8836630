// One spell of a worker in a cluster, from joining until the link to the coordinator closes. No task outlives it.
import { randomUUID } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';
import { QuernError, type QueryTask, type WorkerOptimization, type WorkerReport } from '@quern/core';
import type { Exchange } from '@quern/engine';
import { type Connection, dial, HEARTBEAT_MS, Link, type Member, type ReceivedFrame, type Task } from '@quern/rpc';
import { Mesh } from './mesh.ts';
import { QueryChannels } from './query-channels.ts';
import type { TaskRunner } from './task-runner.ts';

export interface MembershipOptions {
  readonly runner: TaskRunner;
  readonly coordinator: string;
  readonly address: string;
  readonly token: string;
  lacksStore(): boolean;
  onJoin(): void;
}

interface RunningTask {
  readonly workers: readonly Member[];
  readonly finished: Promise<void>;
}

const COORDINATOR = 'coordinator';
const COMPRESSION: WorkerOptimization = 'exchange_compression';

/** After this much silence the worker looks for another coordinator, and after the longer it gives up its tasks. */
const OUT_OF_TOUCH_MS = 2_000;
const COORDINATOR_SILENCE_MS = 15_000;
const WELCOME_WAIT_MS = 3_000;

const brokenLink = (): QuernError => new QuernError('workerLost', 'A connection between two workers broke');

export class Membership {
  /** Gives the reason, once every task has stopped. */
  readonly ended: Promise<Error>;
  private readonly welcome = Promise.withResolvers<void>();
  /** Resolves when the coordinator has shown that it leads. */
  readonly welcomed = this.welcome.promise;
  private readonly runner: TaskRunner;
  private readonly lacksStore: () => boolean;
  private readonly onJoin: () => void;
  private readonly self: Member;
  private readonly coordinator: Link;
  private readonly mesh: Mesh;
  private readonly channels = new Map<number, QueryChannels>();
  private readonly tasks = new Map<number, RunningTask>();
  private lastQuery = 0;
  /** Queries up to this one may be missing chunks. */
  private lastGap = 0;
  private hasJoined = false;
  private isDraining = false;
  private isLeaving = false;

  constructor({ runner, coordinator, address, token, lacksStore, onJoin }: MembershipOptions) {
    this.runner = runner;
    this.lacksStore = lacksStore;
    this.onJoin = onJoin;
    this.self = { id: randomUUID(), address };
    this.mesh = new Mesh(this.self, token, {
      onFrame: (peerId, link, frame) => this.onPeerFrame(peerId, link, frame),
      onLoss: (peer, reason) => this.onPeerLoss(peer, reason),
      onReach: () => this.sendHeartbeat(),
      lastQuery: () => this.lastQuery,
    });
    const closed = Promise.withResolvers<Error>();
    this.coordinator = new Link({ onFrame: (frame) => this.onCoordinatorFrame(frame), onClose: closed.resolve });
    this.coordinator.attach(dial('Coordinator/Join', coordinator, token, this.self));
    const timer = setInterval(() => this.tick(), HEARTBEAT_MS);
    this.ended = closed.promise.then(async (reason) => {
      clearInterval(timer);
      await this.stopTasks(new QuernError('workerLost', `Worker ${address} lost the coordinator`));
      this.mesh.close();
      return reason;
    });
  }

  get isInTouch(): boolean {
    return !this.isLeaving && this.coordinator.silentMs <= OUT_OF_TOUCH_MS;
  }

  join(): void {
    this.hasJoined = true;
    this.sendHeartbeat();
  }

  /** The coordinator closes the link once no query needs this worker. */
  async drain(): Promise<void> {
    this.isDraining = true;
    this.sendHeartbeat();
    await this.ended;
  }

  accept(peer: Member, connection: Connection): void {
    if (this.isLeaving) connection.hangUp();
    else this.mesh.accept(peer.id, connection);
  }

  /** `why` ends a sentence about the worker. */
  async leave(why: string): Promise<void> {
    const reason = new QuernError('workerLost', `Worker ${this.self.address} ${why}`);
    this.isDraining = true;
    this.sendHeartbeat();
    await this.stopTasks(reason);
    this.coordinator.close(reason);
    await this.ended;
  }

  sendHeartbeat(): void {
    if (!this.hasJoined) return;
    const status = serialize(this.runner.status());
    const { unreachable } = this.mesh;
    this.coordinator.send({
      heartbeat: { status, draining: this.isDraining, unreachable, lacksStore: this.lacksStore() },
    });
  }

  private tick(): void {
    this.coordinator.tick(this.hasJoined ? COORDINATOR_SILENCE_MS : WELCOME_WAIT_MS);
    const hasNothingToWaitFor = this.isDraining && this.tasks.size === 0 && !this.isInTouch;
    if (hasNothingToWaitFor) this.coordinator.close(new Error('it has drained'));
    this.mesh.tick();
    this.sendHeartbeat();
  }

  private async stopTasks(error: QuernError): Promise<void> {
    this.isLeaving = true;
    for (const channels of this.channels.values()) channels.abort(error);
    await Promise.all([...this.tasks.values()].map((task) => task.finished));
  }

  private onCoordinatorFrame({ query, fragment, members, task, cancel, credit, heartbeat }: ReceivedFrame): void {
    if (heartbeat) this.welcome.resolve();
    else if (credit) this.channels.get(query)?.findSender(fragment, COORDINATOR)?.credit(credit);
    else if (cancel) this.channels.get(query)?.abort(new QuernError('interrupted', 'Query execution was interrupted'));
    else if (this.isLeaving) return;
    else if (task) this.start(query, task);
    else if (members) {
      if (this.mesh.members.length === 0) this.onJoin();
      this.mesh.setMembers(members.workers);
    }
  }

  private onPeerFrame(peerId: string, link: Link, frame: ReceivedFrame): void {
    const { query, fragment, chunk, end, credit, stop, gap } = frame;
    if (gap) {
      this.lastGap = Math.max(this.lastGap, query);
      this.abortTasksWith(peerId, brokenLink(), query);
      return;
    }
    const channels = query > this.lastQuery ? this.channelsOf(query) : this.channels.get(query);
    if (chunk && !channels) link.send({ query, fragment, stop: true });
    else if (chunk) channels?.receiver(fragment, peerId, link).push(chunk);
    else if (end) channels?.receiver(fragment, peerId, link).end();
    else if (credit) channels?.findSender(fragment, peerId)?.credit(credit);
    else if (stop) channels?.stopSender(fragment, peerId);
  }

  private onPeerLoss(peer: Member, reason: Error): void {
    const message = `Lost worker ${peer.address}, as seen from worker ${this.self.address}: ${reason.message}`;
    this.abortTasksWith(peer.id, new QuernError('workerLost', message), this.lastQuery);
  }

  private abortTasksWith(peerId: string, error: QuernError, lastQuery: number): void {
    for (const [query, { workers }] of this.tasks) {
      if (query <= lastQuery && workers.some(({ id }) => id === peerId)) this.channels.get(query)?.abort(error);
    }
  }

  private channelsOf(query: number): QueryChannels {
    const channels = this.channels.get(query) ?? new QueryChannels(query);
    this.channels.set(query, channels);
    return channels;
  }

  private start(query: number, task: Task): void {
    this.lastQuery = query;
    const channels = this.channelsOf(query);
    const workers = task.workers.map((index) => this.mesh.members[index]);
    const finished = this.run(query, task, workers, channels)
      .then((report) => {
        channels.stopReceiving();
        this.coordinator.send({ query, report: serialize(report) });
      })
      .catch((thrown) => {
        const error = QuernError.from(channels.signal.reason ?? thrown);
        channels.abort(error);
        this.mesh.discard(query);
        this.coordinator.send({ query, failure: serialize(error.toReport()) });
      })
      .finally(() => {
        this.channels.delete(query);
        this.tasks.delete(query);
      });
    this.tasks.set(query, { workers, finished });
  }

  private async run(query: number, task: Task, workers: readonly Member[], channels: QueryChannels) {
    if (workers.length > 1) {
      this.mesh.connect();
      if (query <= this.lastGap) throw brokenLink();
    }
    const plan: Pick<QueryTask, 'queryId' | 'fragments' | 'settings'> = deserialize(task.plan);
    const mayCompress = !plan.settings.disabledOptimizations.includes(COMPRESSION);
    const exchange: Exchange = {
      sendTo: (fragment, worker) => {
        const { id } = workers[worker];
        return channels.sender(fragment, id, this.mesh.linkTo(id), mayCompress);
      },
      receiveFrom: (fragment, worker) =>
        channels.receiver(fragment, workers[worker].id, this.mesh.linkFrom(workers[worker])),
      sendResult: async (chunk) => {
        await channels.sender(plan.fragments.length - 1, COORDINATOR, this.coordinator, mayCompress).write(chunk);
      },
    };
    const workerIndex = workers.findIndex(({ id }) => id === this.self.id);
    const place = { workerIndex, workerCount: workers.length, ownSegments: task.ownSegments };
    const report = await this.runner.run({ ...plan, ...place }, exchange, channels.signal);
    return { ...report, worker: workers[workerIndex].address, exchanges: channels.profiles } satisfies WorkerReport;
  }
}
