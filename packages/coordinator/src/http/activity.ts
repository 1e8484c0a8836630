// GET /activity. It reads the system tables' rows here, so that it answers however busy or broken the workers are.
import assert from 'node:assert';
import { formatValue, type SqlType, type Value } from '@quern/core';
import type { StatementContext } from '../statements/context.ts';

const MAX_ENDED_STATEMENTS = 100;

type Plain = string | number | null;

function plainOf(value: Value, type: SqlType): Plain {
  if (value === null) return null;
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return type.kind === 'datetime' ? `${formatValue(value, type).replace(' ', 'T')}Z` : Number(value);
}

function rowsOf(name: string, context: StatementContext): Record<string, Plain>[] {
  const table = context.systemTable('system', name);
  assert(table);
  return table
    .rows()
    .map((row) => Object.fromEntries(table.columns.map(({ name, type }, at) => [name, plainOf(row[at], type)])));
}

export function activityOf(context: StatementContext) {
  const { rights } = context.access;
  const { activity } = context.services;
  const runningIds = new Set<Plain>(activity.running().map(({ queryId }) => queryId));
  const { running = [], ended = [] } = Object.groupBy(rowsOf('queries', context), ({ query_id }) =>
    runningIds.has(query_id) ? 'running' : 'ended',
  );
  return {
    nodes: rights.has('PROCESS') ? rowsOf('nodes', context) : null,
    running,
    ended: ended
      .slice(-MAX_ENDED_STATEMENTS)
      .reverse()
      .map((row) => ({ ...row, has_profile: activity.profiles.find(String(row.query_id), rights) !== undefined })),
    recording_ms: Math.round(activity.profiles.recordingMs),
  };
}
