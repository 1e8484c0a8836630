// The values of variables, as a statement sees them.
import { BIGINT, DOUBLE, type Literal, literal, TEXT, UNSIGNED_BIGINT } from '@quern/core';
import type { VariableScope } from '@quern/sql';
import type { StatementContext } from '../statements/context.ts';
import type { VariableValue } from './declaration.ts';
import { declarationOf, SYSTEM_VARIABLES } from './system-variables.ts';

type Scope = 'session' | 'global';

function systemValue(name: string, scope: Scope, context: StatementContext): VariableValue {
  const variables = scope === 'global' ? context.services.globalVariables.current : context.state.variables;
  return declarationOf(name).read?.(context) ?? variables.systemValue(name);
}

export function readVariable(name: string, scope: VariableScope, context: StatementContext): Literal {
  if (scope === 'user') return context.state.variables.userValue(name);
  const value = systemValue(name, scope, context);
  if (typeof value === 'string') return literal(Buffer.from(value), TEXT);
  if (typeof value === 'bigint') return literal(value, UNSIGNED_BIGINT);
  return declarationOf(name).hasFraction ? literal(Number(value), DOUBLE) : literal(BigInt(value), BIGINT);
}

/** Each system variable's name and value, as SHOW VARIABLES spells them. */
export const listVariables = (scope: Scope, context: StatementContext): [string, string][] =>
  Object.keys(SYSTEM_VARIABLES).map((name) => {
    const value = systemValue(name, scope, context);
    if (typeof value === 'boolean') return [name, value ? 'ON' : 'OFF'];
    return [name, declarationOf(name).hasFraction ? Number(value).toFixed(6) : String(value)];
  });
