// SLEEP() waits on the coordinator. A worker's thread that slept would hold up every other query's jobs.
import { setTimeout } from 'node:timers/promises';
import { QuernError } from '@quern/core';
import { bindConstant } from '@quern/planner';
import type { ExpressionNode, Select, SelectItem } from '@quern/sql';
import type { StatementContext } from '../statements/context.ts';
import { textOf } from '../variables/session-variables.ts';
import { MAX_TIMER_MS } from './time-limit.ts';

function durationOf(item: SelectItem): ExpressionNode | undefined {
  if (item.kind !== 'expression' || item.expression.kind !== 'function') return undefined;
  const { name, args } = item.expression;
  return name === 'sleep' && args.length === 1 ? args[0] : undefined;
}

async function sleep(duration: ExpressionNode, context: StatementContext): Promise<void> {
  const seconds = Number(textOf(bindConstant(duration, context)));
  if (!(seconds >= 0))
    throw new QuernError('badArguments', 'Incorrect arguments to sleep: it takes seconds, from 0 up');
  const { signal } = context.reply;
  const waited = setTimeout(Math.min(seconds * 1000, MAX_TIMER_MS), undefined, { signal });
  await context.resources.usage.during('sleeping', waited).catch(() => signal.throwIfAborted());
}

/** Waits for each item that is a call of SLEEP, and puts its result in its place. The binder refuses any other call. */
export async function afterSleeping(statement: Select, context: StatementContext): Promise<Select> {
  const { body } = statement;
  if (body.kind !== 'block' || body.from || body.where || !body.items.some(durationOf)) return statement;
  const items: SelectItem[] = [];
  for (const item of body.items) {
    const duration = durationOf(item);
    if (duration) await sleep(duration, context);
    items.push(duration && item.kind === 'expression' ? { ...item, expression: { kind: 'number', text: '0' } } : item);
  }
  return { ...statement, body: { ...body, items } };
}
