// Puts the same tables and queries to DuckDB, to one Quern process and to a cluster.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { IMPLEMENTATIONS, WORKER_OPTIMIZATIONS } from '@quern/core';
import { PLANNER_OPTIMIZATIONS } from '@quern/planner';
import { Choices } from './choices.ts';
import { type Goals, ON_ONE_TABLE, ON_SEVERAL_TABLES } from './goals.ts';
import { type Expectation, Oracle } from './oracle.ts';
import { type Query, statementOf } from './queries.ts';
import { shrink } from './shrink.ts';
import { DEFAULTS, type Settings, Subject, setStatement } from './subject.ts';
import type { Table } from './tables.ts';

const OPTIMIZATIONS = Object.keys({ ...PLANNER_OPTIMIZATIONS, ...WORKER_OPTIMIZATIONS });

/** Random settings turn off one of these, in turn, whatever else they do. */
const JOIN_SWITCHES = [...ON_SEVERAL_TABLES.switches, 'dense_join_keys', 'direct_probing', 'band_joins'];

/** One spills all that can be spilled. The other leaves some rows in the heap. */
const SPILL_THRESHOLDS = [1, 500_000];

const SPILLED = 'bytes spilled';

interface Trial {
  readonly subject: Subject;
  readonly settings: Settings;
}

function randomSettings(choices: Choices, seed: number): Settings {
  const share = choices.pick([0, 0.1, 0.3, 0.6]);
  return {
    disabled: OPTIMIZATIONS.filter(
      (name) => choices.chance(share) || name === JOIN_SWITCHES[seed % JOIN_SWITCHES.length],
    ),
    implementation: choices.pick(IMPLEMENTATIONS),
  };
}

export class Comparison {
  /** The rules and specialisations that no query has met so far. */
  readonly unreached = new Set([
    // No generated query reads a file, and a constant row gets no plan that could show it.
    ...Object.keys(PLANNER_OPTIMIZATIONS).filter((name) => name !== 'file_pruning' && name !== 'constant_row'),
    ...ON_ONE_TABLE.counters,
    ...ON_SEVERAL_TABLES.counters,
    SPILLED,
  ]);
  private readonly folder: string;
  private readonly oracle: Oracle;
  private readonly single: Subject;
  private readonly cluster: Subject;

  private constructor(folder: string, oracle: Oracle, single: Subject, cluster: Subject) {
    this.folder = folder;
    this.oracle = oracle;
    this.single = single;
    this.cluster = cluster;
  }

  static async start(): Promise<Comparison> {
    const folder = await mkdtemp(join(tmpdir(), 'quern-random-'));
    const engines = await Promise.all([Oracle.start(), Subject.start(0, folder), Subject.start(2, folder)]);
    return new Comparison(folder, ...engines);
  }

  async load(tables: readonly Table[]): Promise<void> {
    const { oracle, single, cluster } = this;
    const path = join(this.folder, 'segment');
    for (const table of tables) {
      await Promise.all([oracle, single, cluster].map((engine) => engine.create(table)));
      for (const rows of table.segments) {
        await oracle.insert(table, rows, path);
        await Promise.all([single, cluster].map((subject) => subject.insert(table, rows, path)));
      }
    }
  }

  /** Runs the seed's query in every way, and describes the first wrong answer, shrunk. */
  async check(generate: (choices: Choices) => Query, seed: number, goals: Goals): Promise<string | undefined> {
    const { oracle, single, cluster } = this;
    const { draws, expectation } = await this.draw(generate, seed);
    const choices = Choices.seeded(~seed);
    const varied = { subject: single, settings: randomSettings(choices, seed) };
    const trials: Trial[] = [
      { subject: single, settings: DEFAULTS },
      { subject: single, settings: { ...DEFAULTS, disabled: ['all'] } },
      varied,
      { subject: cluster, settings: choices.chance(0.4) ? randomSettings(choices, seed) : DEFAULTS },
      {
        subject: choices.pick([single, cluster]),
        settings: { ...DEFAULTS, spillThreshold: choices.pick(SPILL_THRESHOLDS) },
      },
    ];
    // Each server has one connection, and the two work at once.
    const failures = new Map<Trial, string | undefined>();
    await Promise.all(
      [single, cluster].map(async (subject) => {
        for (const trial of trials)
          if (trial.subject === subject) failures.set(trial, await this.failureOf(expectation, trial));
      }),
    );
    for (const trial of trials) {
      const failure = failures.get(trial);
      if (!failure) continue;
      const shrunk = await shrink(draws, generate, async (query) => {
        // A smaller query that DuckDB refuses is no evidence, and must not hide the failure.
        const smaller = await oracle.expect(query).catch(() => undefined);
        return smaller && this.failureOf(smaller, trial);
      });
      return shrunk ?? failure;
    }
    await this.survey(expectation.query, goals, varied.settings.implementation);
    return undefined;
  }

  async close(): Promise<void> {
    this.oracle.close();
    await Promise.all([this.single.close(), this.cluster.close()]);
    await rm(this.folder, { recursive: true });
  }

  /** Random conditions often leave no row, which proves little. So most such queries are drawn again. */
  private async draw(generate: (choices: Choices) => Query, seed: number) {
    const draws: number[] = [];
    const choices = Choices.seeded(seed, draws);
    for (;;) {
      draws.length = 0;
      const expectation = await this.oracle.expect(generate(choices));
      if (expectation.rows.length > 0 || choices.chance(0.15)) return { draws, expectation };
    }
  }

  /** Strikes what the query meets off the list, and runs nothing that could show only what has been struck off. */
  private async survey(query: Query, { counters, switches }: Goals, implementation: string): Promise<void> {
    const { single, cluster, unreached } = this;
    const names = await single.rulesIn(query);
    if (counters.some((name) => unreached.has(name))) {
      // Workers cooperate in ways of their own only under a LIMIT.
      for (const subject of query.limit ? [single, cluster] : [single]) {
        names.push(...(await subject.countersIn(query, { disabled: [], implementation })));
      }
    }
    if (unreached.has(SPILLED)) names.push(...(await single.countersIn(query, { ...DEFAULTS, spillThreshold: 1 })));
    for (const name of switches) {
      if (unreached.has(name) && (await cluster.plansOtherwiseWithout(name, query))) names.push(name);
    }
    for (const name of names) unreached.delete(name);
  }

  private async failureOf(expectation: Expectation, { subject, settings }: Trial): Promise<string | undefined> {
    const { quern, duckdb } = statementOf(expectation.query);
    const steps = `On ${subject.name}: ${setStatement(settings)};\n${quern};`;
    const fault = await subject.answer(expectation.query, settings).then(
      (rows) => this.oracle.faultIn(expectation, rows),
      (error) => {
        // A statement that has timed out still occupies its connection.
        if (error.fatal || error.code === 'PROTOCOL_SEQUENCE_TIMEOUT')
          throw new Error(`Lost the server. ${steps}`, { cause: error });
        return String(error);
      },
    );
    return fault && `${fault}\n${steps}\nOn DuckDB: ${duckdb};`;
  }
}
