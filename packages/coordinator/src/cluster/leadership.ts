// What a coordinator does to keep its place, and to get it when no other has it.
import { answerStandbys, type Catalog, CHECK_INTERVAL_MS, waitForVacancy } from '@quern/catalog';
import { openStore, type Store, type StoreLocation } from '@quern/storage';
import type { Logger } from 'pino';
import type { Cluster } from './cluster.ts';

/** How long a coordinator that has taken over may be without workers before it gives way to one that they call. */
const FIRST_WORKER_WAIT_MS = 20_000;
/** For the files of a lost worker that writes them and is never heard of again. */
const SWEEP_INTERVAL_MS = 600_000;

/** Resolves when no coordinator leads, or when workers can reach this one and not the one that does. */
export function standBy(location: StoreLocation, cluster: Cluster, logger: Logger): Promise<void> {
  return waitForVacancy(openStore(location), {
    isSought: () => cluster.isSought,
    onError: (err) => logger.warn({ err }, 'the standby cannot use the store'),
  });
}

/** Lasts from the opening of the catalog until it is closed, or another coordinator takes over. */
export class Leadership {
  private readonly deposition = new AbortController();
  private readonly startMs = performance.now();
  private readonly timers: NodeJS.Timeout[];
  private readonly catalog: Catalog;
  private readonly store: Store;
  private readonly cluster: Cluster;
  private readonly logger: Logger;
  private isRenewing = false;
  private hasFailed = false;

  constructor(catalog: Catalog, store: Store, cluster: Cluster, logger: Logger) {
    this.catalog = catalog;
    this.store = store;
    this.cluster = cluster;
    this.logger = logger;
    this.timers = [setInterval(() => this.renew(), CHECK_INTERVAL_MS), setInterval(catalog.sweep, SWEEP_INTERVAL_MS)];
    cluster.lead({ isConfirmed: () => catalog.tenure.isConfirmed, onStraggler: catalog.sweep });
    void catalog.tenure.ended.then(() => {
      logger.warn('another coordinator has taken over');
      this.close();
      cluster.standBy();
      this.deposition.abort();
    });
  }

  get canAnswer(): boolean {
    return this.catalog.tenure.isConfirmed && this.cluster.isReady;
  }

  /** False if another coordinator takes over before a worker has joined. */
  async waitForWorker(): Promise<boolean> {
    const { signal } = this.deposition;
    await Promise.allSettled([this.cluster.whenReady(signal)]);
    return !signal.aborted;
  }

  close(): void {
    for (const timer of this.timers) clearInterval(timer);
  }

  private async renew(): Promise<void> {
    if (this.isRenewing) return;
    this.isRenewing = true;
    try {
      await this.catalog.tenure.renew();
      await answerStandbys(this.store, this.cluster.isReady || performance.now() - this.startMs < FIRST_WORKER_WAIT_MS);
      this.hasFailed = false;
    } catch (err) {
      if (!this.hasFailed && !this.deposition.signal.aborted) {
        this.logger.warn({ err }, 'cannot tell from the store whether this coordinator still leads');
      }
      this.hasFailed = true;
    }
    this.isRenewing = false;
  }
}
