// Runs the clients through faults, and decides which errors a fault excuses.
import { setTimeout } from 'node:timers/promises';
import type { Connection } from 'mysql2/promise';
import { onTestFinished, vi } from 'vitest';
import { definer, SET_UP as KEYED_TABLES, rowWriter } from '../../kills/writers.ts';
import { Choices } from '../../random/choices.ts';
import { type Client, Interruption, isDisconnection, isInDoubt, readingClient, writingClient } from './clients.ts';
import { BALANCED, batchWriter, SET_UP as LEDGER_TABLES, transferWriter } from './ledger.ts';
import { HANG_LIMIT, type Nodes } from './nodes.ts';
import { SET_UP as FIXED_TABLES, makeQuestions } from './questions.ts';

const WORKER_LOST = 1158;
const SHUTTING_DOWN = 1053;
const OUTAGES: unknown[] = [WORKER_LOST, SHUTTING_DOWN];
const PAUSE_MS = 20;

/** Losing a worker excuses an error only after rows. Losing the coordinator excuses any that tells of an outage. */
export type Victim = 'worker' | 'coordinator';

interface Runner {
  readonly client: Client;
  /** The round in which its latest successful step began. */
  finishedRound: number;
  isRunning: boolean;
}

export class Workload {
  victim?: Victim;
  readonly interruptions: Interruption[] = [];
  /** Rejects at the first wrong answer or unexcused error. Resolves after `finish`. */
  readonly outcome: Promise<unknown>;
  private readonly runners: Runner[];
  private readonly nodes: Nodes;
  private round = 0;
  private isWanted = true;

  static async start(nodes: Nodes, choices: Choices): Promise<Workload> {
    const [sql] = await nodes.connect();
    for (const statement of [...FIXED_TABLES, ...KEYED_TABLES, ...LEDGER_TABLES]) await sql.query(statement);
    sql.destroy();
    const forked = () => Choices.seeded(choices.integer(0, 2 ** 30));
    const questions = [...makeQuestions(choices), BALANCED];
    const keyed = [rowWriter(0, 0, forked()), rowWriter(1, 0.9, forked()), definer(forked())];
    const writers = [...keyed, transferWriter(forked()), batchWriter(forked())].map(writingClient);
    return new Workload(nodes, [readingClient(questions, forked()), readingClient(questions, forked()), ...writers]);
  }

  private constructor(nodes: Nodes, clients: readonly Client[]) {
    this.nodes = nodes;
    this.runners = clients.map((client) => ({ client, finishedRound: -1, isRunning: false }));
    this.outcome = Promise.all(this.runners.map((runner) => this.run(runner)));
    onTestFinished(() => {
      this.isWanted = false;
    });
  }

  get runningCount(): number {
    return this.runners.filter(({ isRunning }) => isRunning).length;
  }

  /** Waits until every client has begun and finished a step. */
  async progress(): Promise<void> {
    const round = ++this.round;
    await vi.waitFor(() => {
      const stuck = this.runners.flatMap(({ finishedRound }, index) => (finishedRound < round ? [index] : []));
      if (stuck.length > 0) throw new Error(`Clients ${stuck} hang`);
    }, HANG_LIMIT);
  }

  /** Ends with a check of all that each client wrote. */
  async finish(): Promise<void> {
    this.isWanted = false;
    await this.outcome;
  }

  private async run(runner: Runner): Promise<void> {
    while (this.isWanted) {
      const [sql] = await this.nodes.connect();
      try {
        await this.useConnection(runner, sql);
      } catch (error) {
        if (!(error instanceof Interruption && this.excuses(error))) throw error;
        this.interruptions.push(error);
      } finally {
        runner.isRunning = false;
        sql.destroy();
      }
    }
  }

  private async useConnection(runner: Runner, sql: Connection): Promise<void> {
    await runner.client.check?.(sql);
    while (this.isWanted) {
      const { round } = this;
      runner.isRunning = true;
      await runner.client.step(sql);
      runner.isRunning = false;
      runner.finishedRound = round;
      await setTimeout(PAUSE_MS);
    }
    await runner.client.check?.(sql);
  }

  private excuses({ cause, hadRows }: Interruption): boolean {
    if (this.victim === 'worker') return hadRows && !isDisconnection(cause) && cause.errno === WORKER_LOST;
    return (
      this.victim === 'coordinator' && (isDisconnection(cause) || isInDoubt(cause) || OUTAGES.includes(cause.errno))
    );
  }
}
