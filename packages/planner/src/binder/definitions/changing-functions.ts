// The calls whose results do not follow from their arguments.
import { findScalar } from '@quern/functions';
import type { ExpressionNode } from '@quern/sql';

/** Any other function without arguments reads the clock or the session. */
const CONSTANTS = ['pi', 'json_array', 'json_object'];
/** These do so with arguments too. */
const CHANGING = ['now', 'sysdate', 'curtime', 'utc_time', 'utc_timestamp', 'last_insert_id'];

/** Whether it is a call whose result belongs to the statement or its session, as NOW()'s and CONNECTION_ID()'s do. */
export function readsSession(node: ExpressionNode): boolean {
  const declaration = node.kind === 'function' && findScalar(node.name);
  if (!declaration || declaration.volatile) return false;
  return node.args.length === 0 ? !CONSTANTS.includes(declaration.name) : CHANGING.includes(declaration.name);
}

export const isChanging = (node: ExpressionNode): boolean =>
  readsSession(node) || (node.kind === 'function' && findScalar(node.name)?.volatile === true);
