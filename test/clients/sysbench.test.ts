import { beforeAll, expect, test } from 'vitest';
import { HOST, openWorkstation } from './workstation.ts';

const station = await openWorkstation();
const login = [`--mysql-host=${HOST}`, `--mysql-port=${station.port}`, '--mysql-user=root'];
const sysbench = async (...args: string[]): Promise<string> =>
  String(await station.run('sysbench', [...login, '--table-size=500', '--time=0', '--rand-seed=1', ...args]));
const summary = (): Promise<string[][]> => station.rows('SELECT COUNT(*), MIN(id), MAX(id) FROM sbtest.sbtest1');

beforeAll(async () => {
  await station.rows('CREATE DATABASE sbtest');
  await sysbench('oltp_read_write', 'prepare');
});

test.each(['auto', 'disable'])('oltp_read_only, with prepared statements on %s', async (mode) => {
  const report = await sysbench('oltp_read_only', `--db-ps-mode=${mode}`, '--threads=2', '--events=20', 'run');
  expect(report).toMatch(/read: +280\n +write: +0\n/);
  expect(report).toMatch(/ignored errors: +0 /);
});

test.each([1, 4])('oltp_read_write on %i threads keeps every row', async (threads) => {
  const report = await sysbench('oltp_read_write', `--threads=${threads}`, '--events=20', 'run');
  expect(report).toMatch(/transactions: +20 /);
  expect(await summary()).toEqual([['500', '1', '500']]);
});

test('cleanup drops the table', async () => {
  await sysbench('oltp_read_write', 'cleanup');
  expect(await station.rows('SHOW TABLES FROM sbtest')).toEqual([]);
});
