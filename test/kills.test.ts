// Kills a busy server again and again. KILL_SEED and KILL_ROUNDS widen the search. The seed fixes each client's
// statements and the kind of moment for each kill, but not how they interleave.
import { watch } from 'node:fs';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Connection, QueryError } from 'mysql2/promise';
import { expect, onTestFinished, test, vi } from 'vitest';
import { type Contents, definer, rowWriter, SET_UP, type Step, type Writer } from './kills/writers.ts';
import { Choices } from './random/choices.ts';
import { connectToDatabase, dataFiles } from './support/client.ts';
import { startTestServer } from './support/server.ts';

const SEED = Number(process.env.KILL_SEED ?? 1);
const ROUNDS = Number(process.env.KILL_ROUNDS ?? 2);
const PATIENTLY = { timeout: 50_000, interval: 2 };
const WRITE_CONFLICT = 1213;

class Client {
  stepCount = 0;
  private readonly writer: Writer;
  private readonly acknowledged: Contents = new Map();
  private inFlight?: Step;

  constructor(writer: Writer) {
    this.writer = writer;
  }

  async write(sql: Connection, isWanted: () => boolean): Promise<void> {
    for (; isWanted(); this.stepCount++) {
      const step = this.writer.next(this.acknowledged);
      const infileStreamFactory = () => Readable.from([Buffer.from(step.upload ?? '')]);
      try {
        for (const [index, statement] of step.statements.entries()) {
          if (index === step.statements.length - 1) this.inFlight = step;
          await sql.query({ sql: statement, infileStreamFactory });
        }
        step.apply?.(this.acknowledged);
      } catch (error) {
        const { fatal, errno } = error as QueryError;
        if (fatal) return;
        if (errno !== WRITE_CONFLICT) throw new Error(step.statements.join('; '), { cause: error });
      }
      this.inFlight = undefined;
    }
  }

  async check(sql: Connection, when: string): Promise<void> {
    const { acknowledged, inFlight } = this;
    const found = await this.writer.read(sql);
    if (!isDeepStrictEqual(found, acknowledged)) inFlight?.apply?.(acknowledged);
    this.inFlight = undefined;
    const keys = new Set([...found.keys(), ...acknowledged.keys()]);
    const differences = [...keys]
      .filter((key) => found.get(key) !== acknowledged.get(key))
      .map((key) => `${key} is ${found.get(key)}, not ${acknowledged.get(key)}`);
    expect(differences.slice(0, 10), `${when}, during ${inFlight?.statements}`).toEqual([]);
  }
}

/** Resolves at the `count`th creation, write, link or removal in a folder. */
async function eventIn(folder: string, count: number): Promise<void> {
  await mkdir(folder, { recursive: true });
  const { promise, resolve } = Promise.withResolvers<void>();
  let seen = 0;
  const watcher = watch(folder, () => ++seen === count && resolve());
  await promise.finally(() => watcher.close());
}

test('after each kill, acknowledged commits are there, those in flight are whole or absent, and no file leaks', {
  timeout: 60_000 * ROUNDS,
}, async () => {
  const dataDir = await mkdtemp(join(tmpdir(), 'quern-kills-'));
  const choices = Choices.seeded(SEED);
  const forked = () => Choices.seeded(choices.integer(0, 2 ** 30));
  const inserters = [0, 1].map((id) => new Client(rowWriter(id, 0, forked())));
  const others = [rowWriter(2, 0.5, forked()), rowWriter(3, 1, forked()), definer(forked())].map(
    (writer) => new Client(writer),
  );
  const clients = [...inserters, ...others];
  let server = await startTestServer({ dataDir });
  onTestFinished(() => server.close().then(() => rm(dataDir, { recursive: true })));
  let sql = await connectToDatabase(server);
  for (const statement of SET_UP) await sql.query(statement);

  async function someSteps(): Promise<void> {
    const goals = others.map(({ stepCount }) => stepCount + choices.integer(2, 6));
    await vi.waitUntil(() => others.every(({ stepCount }, index) => stepCount >= goals[index]), PATIENTLY);
  }

  /** A checkpoint takes hundreds of entries, and these are the cheapest. */
  async function checkpoint(): Promise<void> {
    const pad = async () => {
      for (;;) await sql.query('CREATE OR REPLACE VIEW padding AS SELECT 1');
    };
    await Promise.race([eventIn(join(dataDir, 'checkpoints'), choices.integer(1, 5)), pad()]);
  }
  const anyTime = () => setTimeout(choices.integer(0, 200));
  const segmentWrite = () => eventIn(join(dataDir, 'segments'), choices.integer(1, 10));

  for (let round = 0; round < ROUNDS; round++) {
    const moment = [checkpoint, segmentWrite][round] ?? choices.pick([anyTime, anyTime, segmentWrite, checkpoint]);
    const connections = await Promise.all(clients.map(() => connectToDatabase(server)));
    // Heavy statements would hold up the padding for long.
    let isPadding = false;
    const writing = Promise.all(
      clients.map((client, index) => client.write(connections[index], () => !isPadding || inserters.includes(client))),
    );
    await Promise.race([writing, someSteps()]);
    isPadding = moment === checkpoint && (round === 0 || choices.chance(0.7));
    await Promise.race([writing, moment()]);
    expect(await server.process.stop('SIGKILL'), server.process.output).toBeNull();
    await writing;
    await server.close();
    expect(server.process.logs.filter(({ msg }) => msg === 'compaction failed')).toEqual([]);

    const workers = round >= 2 && choices.chance(0.2) ? 2 : 0;
    server = await startTestServer({ dataDir, workers, flags: [`--retention=${choices.pick(['0', '200ms'])}`] });
    sql = await connectToDatabase(server);
    for (const client of clients) await client.check(sql, `seed ${SEED}, round ${round}`);
  }

  await sql.query('DROP DATABASE test');
  const leaked = async () => (await dataFiles(server)).filter((path) => !path.endsWith('cluster-key'));
  await vi.waitFor(async () => expect(await leaked()).toEqual([]), PATIENTLY);
});
