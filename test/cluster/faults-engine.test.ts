// Queries that crash an engine or a whole worker, and those that run beside them.
import { expect, test } from 'vitest';
import { rowsOf } from '../support/client.ts';
import { countOf, misbehaving, Rig, SLOW_ANSWER, SLOW_SUM } from './faults/rig.ts';

const RETRY = 'running the query again';

test('a trap or a crashed thread fails its own query, and another runs again', async () => {
  const rig = await Rig.create();
  const server = rig.serve();
  const [innocent, culprit] = [await rig.connect(server), await rig.connect(server)];

  const { result } = await rig.holdUp([server], () => rowsOf(innocent, SLOW_SUM));
  const trapped = { errno: 1105, message: expect.stringContaining("this query crashed a worker's engine") };
  await expect(culprit.query(misbehaving('trap'))).rejects.toMatchObject(trapped);
  await rig.releaseBrake();
  expect(await result).toEqual(SLOW_ANSWER);
  expect(countOf(server, RETRY)).toBe(1);

  await expect(culprit.query(misbehaving('hoard'))).rejects.toMatchObject({ errno: 1037 });
  expect(countOf(server, RETRY)).toBe(1);

  const second = await rig.holdUp([server], () => rowsOf(innocent, SLOW_SUM));
  const crashing = expect(culprit.query(misbehaving('exit'))).rejects.toThrow(/thread crashed.*after 3 attempts/);
  await server.waitFor(/thread crashed/);
  await rig.releaseBrake();
  await crashing;
  expect(await second.result).toEqual(SLOW_ANSWER);
});

test('a query that kills every worker is given up, and one beside it survives', { timeout: 120_000 }, async () => {
  const rig = await Rig.create();
  const server = rig.serve('--workers=1');
  const [innocent, culprit] = [await rig.connect(server), await rig.connect(server)];
  const { result } = await rig.holdUp([server], () => rowsOf(innocent, SLOW_SUM));
  const killing = expect(culprit.query(misbehaving('kill'))).rejects.toThrow(/Lost worker.*after 5 attempts/);
  await server.waitFor(/worker left[\s\S]*worker left/);
  await rig.releaseBrake();
  await killing;
  expect(await result).toEqual(SLOW_ANSWER);
});
