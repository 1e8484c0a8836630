import {
  BIGINT,
  type Collation,
  collationOf,
  DEFAULT_COLLATION,
  DOUBLE,
  findCollation,
  formatValue,
  IMPLEMENTATIONS,
  isJson,
  isYear,
  type Literal,
  literal,
  membersOf,
  NULL_TYPE,
  notSupported,
  QuernError,
  type QuerySettings,
  TEXT,
  withCollation,
} from '@quern/core';
import type { Timeouts } from '@quern/mysql';
import type { VariableScope } from '@quern/sql';
import type { Characteristics } from '../transactions/transaction.ts';
import { optimizationsIn, takesSnapshotPerStatement } from './parsers.ts';
import {
  ALIASES,
  SYSTEM_VARIABLES,
  type SystemVariable,
  type SystemVariableName,
  type VariableValue,
} from './system-variables.ts';

export interface VariableChange {
  readonly scope: VariableScope;
  readonly name: string;
  /** Absent for DEFAULT. */
  readonly value?: Literal;
}

const DECLARATIONS: ReadonlyMap<string, SystemVariable> = new Map(Object.entries(SYSTEM_VARIABLES));

function declarationOf(name: string): SystemVariable {
  const declaration = DECLARATIONS.get(name);
  if (declaration === undefined) throw new QuernError('unknownVariable', `Unknown system variable '${name}'`);
  return declaration;
}

export function textOf({ value, type }: Literal): string {
  if (value === null) return 'NULL';
  return value instanceof Uint8Array ? Buffer.from(value).toString() : formatValue(value, type);
}

function checkedValue({ scope, name, value }: VariableChange): VariableValue {
  const { initial, parse } = declarationOf(name);
  if (parse === undefined) throw new QuernError('readOnlyVariable', `Variable '${name}' is a read only variable`);
  if (scope === 'global') throw notSupported('SET GLOBAL');
  return value === undefined ? initial : parse(textOf(value), name);
}

/** A user variable keeps only the text of an ENUM or of JSON, the number of a YEAR, and a FLOAT as a DOUBLE. */
function plainValue(given: Literal): Literal {
  const { value, type } = given;
  if (isYear(type)) return literal(value, BIGINT);
  if (type.kind === 'float') return literal(value, DOUBLE);
  return membersOf(type) || isJson(type) ? literal(value, withCollation(TEXT, collationOf(type))) : given;
}

/** The variables of one session. Immutable, so that a SET which fails part-way changes nothing. */
export class SessionVariables {
  readonly autocommit: boolean;
  readonly characteristics: Characteristics;
  readonly timeZone: string;
  /** That of literals, where it is not the default. */
  readonly collation: Collation | undefined;
  readonly settings: QuerySettings;
  readonly maxExecutionMs: number;
  readonly timeouts: Timeouts;
  private readonly system: ReadonlyMap<string, VariableValue>;
  private readonly user: ReadonlyMap<string, Literal>;

  constructor(system = new Map<string, VariableValue>(), user: ReadonlyMap<string, Literal> = new Map()) {
    this.system = system;
    this.user = user;
    const current = (name: SystemVariableName) => this.systemValue(name, 'session');
    this.autocommit = current('autocommit') === true;
    this.characteristics = {
      isReadOnly: current('transaction_read_only') === true,
      takesSnapshotPerStatement: takesSnapshotPerStatement(String(current('transaction_isolation'))),
    };
    this.maxExecutionMs = Number(current('max_execution_time'));
    this.timeouts = {
      idleMs: 1000 * Number(current('wait_timeout')),
      readMs: 1000 * Number(current('net_read_timeout')),
      writeMs: 1000 * Number(current('net_write_timeout')),
    };
    this.timeZone = String(current('time_zone'));
    const collation = findCollation(String(current('collation_connection')));
    this.collation = collation === DEFAULT_COLLATION ? undefined : collation;
    this.settings = {
      disabledOptimizations: optimizationsIn(String(current('disabled_optimizations'))),
      implementation: IMPLEMENTATIONS.find((name) => name === current('function_implementation')),
      spillThresholdBytes: Number(current('spill_threshold')) || undefined,
      profile: false,
    };
  }

  read(name: string, scope: VariableScope): Literal {
    if (scope === 'user') return this.user.get(name) ?? literal(null, NULL_TYPE);
    const value = this.systemValue(name, scope);
    return typeof value === 'string' ? literal(Buffer.from(value), TEXT) : literal(BigInt(value), BIGINT);
  }

  /** Each system variable's name and value, as SHOW VARIABLES spells them. */
  list(scope: VariableScope): [string, string][] {
    return [...DECLARATIONS.keys()].map((name) => {
      const value = this.systemValue(name, scope);
      if (typeof value === 'boolean') return [name, value ? 'ON' : 'OFF'];
      return [name, String(value)];
    });
  }

  with(changes: readonly VariableChange[]): SessionVariables {
    const system = new Map(this.system);
    const user = new Map(this.user);
    for (const change of changes) {
      if (change.scope !== 'user') system.set(ALIASES.get(change.name) ?? change.name, checkedValue(change));
      else if (change.value !== undefined) user.set(change.name, plainValue(change.value));
      else throw new QuernError('syntax', `The user variable @${change.name} has no DEFAULT`);
    }
    return new SessionVariables(system, user);
  }

  /** As they are seen from a database that has this collation of its own. */
  inDatabase(collation: Collation | undefined): SessionVariables {
    return collation
      ? new SessionVariables(new Map(this.system).set('collation_database', collation), this.user)
      : this;
  }

  private systemValue(name: string, scope: VariableScope): VariableValue {
    return (
      (scope === 'session' ? this.system.get(ALIASES.get(name) ?? name) : undefined) ?? declarationOf(name).initial
    );
  }
}
