// Functions of the session, which become literals when they are bound.
import { BIGINT, type Literal, literal, notSupported, TEXT, UNSIGNED_BIGINT } from '@quern/core';
import { literalInteger, textLiteral } from './binding.ts';
import type { ScalarFunction, SessionContext } from './declaration.ts';

const sessionFunction = (
  [name, ...aliases]: readonly string[],
  summary: string,
  value: (session: SessionContext) => Literal,
): ScalarFunction => ({
  name,
  aliases,
  doc: { usage: `${name.toUpperCase()}()`, summary },
  arity: [0, 0],
  bind: (_, session) => value(session),
});

const lastInsertId: ScalarFunction = {
  name: 'last_insert_id',
  doc: {
    usage: 'LAST_INSERT_ID([x])',
    summary:
      "The first AUTO_INCREMENT value of the session's last statement that stored one. Given `x`, it returns `x` and remembers that instead.",
  },
  arity: [0, 1],
  bind([given], session) {
    if (!given) return literal(session.lastInsertId ?? 0n, UNSIGNED_BIGINT);
    const value = literalInteger(given);
    if (value === undefined && !(given.kind === 'literal' && given.value === null)) {
      throw notSupported(
        'LAST_INSERT_ID(x), unless x is a constant integer or the call is the whole value of an integer column in an update',
      );
    }
    const id = value === undefined ? null : BigInt.asUintN(64, value);
    session.setLastInsertId?.(id ?? 0n);
    return literal(id, UNSIGNED_BIGINT);
  },
};

/** The coordinator makes these calls, and replaces those that it takes before they are bound. */
function coordinatorCall(name: string, parameters: readonly string[], summary: string): ScalarFunction {
  const title = name.toUpperCase();
  return {
    name,
    doc: {
      usage: `${title}(${parameters.join(', ')})`,
      summary: `${summary} Only as a whole item of a SELECT without FROM.`,
    },
    arity: [parameters.length, parameters.length],
    bind() {
      throw notSupported(`${title}(), unless it is a whole item of a statement's SELECT without FROM or WHERE`);
    },
  };
}

/** The coordinator replaces these too, where it can. */
const assignVariable: ScalarFunction = {
  name: 'assign_variable',
  arity: [2, 2],
  bind() {
    throw notSupported(':= in this place. Use SET, SELECT ... INTO or a window function');
  },
};

export const sessionFunctions = [
  assignVariable,
  coordinatorCall('sleep', ['seconds'], 'Waits, then gives 0.'),
  coordinatorCall(
    'get_lock',
    ['name', 'seconds'],
    'Takes a named lock for the session and gives 1, or 0 if the time passes first. A negative time has no end.',
  ),
  coordinatorCall(
    'release_lock',
    ['name'],
    'Undoes one GET_LOCK and gives 1, or 0 if another session has the lock, or NULL if none has.',
  ),
  coordinatorCall('release_all_locks', [], "Undoes all of the session's GET_LOCK calls, and counts them."),
  coordinatorCall('is_free_lock', ['name'], 'Whether no session has the named lock.'),
  coordinatorCall('is_used_lock', ['name'], 'The number of the connection that has the named lock, or NULL.'),
  lastInsertId,
  sessionFunction(
    ['row_count'],
    'How many rows the last statement affected, or -1 if it gave a result or failed.',
    ({ rowCount = -1 }) => literal(BigInt(rowCount), BIGINT),
  ),
  sessionFunction(['database', 'schema'], 'The current database, or NULL if none is selected.', ({ database }) =>
    database === undefined ? literal(null, TEXT) : textLiteral(database),
  ),
  sessionFunction(['version'], "The server's version.", ({ serverVersion }) => textLiteral(serverVersion)),
  sessionFunction(['user', 'session_user', 'system_user'], "The session's user, as `name@host`.", ({ user }) =>
    textLiteral(user),
  ),
  sessionFunction(
    ['current_user'],
    'The account whose privileges apply, as `name@host`. Within a view, that is its definer.',
    ({ user, currentUser = user }) => textLiteral(currentUser),
  ),
  sessionFunction(['connection_id'], 'The number of this connection.', ({ connectionId }) =>
    literal(BigInt(connectionId), UNSIGNED_BIGINT),
  ),
];
