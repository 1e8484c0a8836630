// A subquery in an expression is a join beneath the node that reads it: `single` for its row, `mark` for a test.
import { BOOLEAN, type Column, type Expression, withNullable } from '@quern/core';
import type { Select, SelectItem } from '@quern/sql';
import type { Join, Plan } from '../logical-plan.ts';
import { asNullable, columnsOf } from '../nodes.ts';
import { Correlation, type Enclosing, withParameters } from './correlation.ts';
import type { Deferred } from './deferred.ts';
import { deeper, type Environment, type Relation } from './environment.ts';
import { bindSelect } from './select.ts';

interface Subquery extends Relation {
  readonly correlation: Correlation;
}

function givesOneRowAtMost(plan: Plan): boolean {
  switch (plan.kind) {
    case 'aggregate':
      return plan.keys.length === 0;
    case 'limit':
      return plan.count <= 1;
    case 'values':
      return plan.chunk.rowCount <= 1;
    case 'project':
    case 'filter':
    case 'sort':
      return givesOneRowAtMost(plan.input);
    default:
      return false;
  }
}

const CONSTANT: SelectItem = { kind: 'expression', expression: { kind: 'null' }, name: 'NULL' };

/** The star of `EXISTS (SELECT * ... GROUP BY a)` reads no column, so it is allowed. */
function withoutStar(select: Select): Select {
  const { body } = select;
  if (body.kind !== 'block' || body.groupBy?.kind !== 'keys') return select;
  const isStar = body.items.length === 1 && body.items[0].kind === 'star';
  const isRead =
    body.distinct || select.orderBy.length > 0 || body.groupBy.keys.some(({ kind }) => kind === 'position');
  return isStar && !isRead ? { ...select, body: { ...body, items: [CONSTANT] } } : select;
}

export class Subqueries {
  private readonly environment: Environment;
  private readonly deferred: Deferred;
  private readonly enclosing: Enclosing;

  constructor(environment: Environment, deferred: Deferred, enclosing: Enclosing) {
    this.environment = environment;
    this.deferred = deferred;
    this.enclosing = enclosing;
  }

  /** The columns of the subquery's only row. A second row is an error just for the outer rows that pass `guards`. */
  row(select: Select, depth: number, guards: () => Expression[]): Column[] {
    const subquery = this.bind(select, depth);
    const columns = columnsOf(subquery.columns).map(asNullable);
    const reached = givesOneRowAtMost(subquery.plan) ? [] : guards();
    this.defer(subquery, columns, reached, (conditions) => ({ type: 'single', conditions }));
    return columns;
  }

  exists(select: Select, depth: number): Column {
    const column = this.environment.statement.factory.create('exists', BOOLEAN);
    this.defer(this.bind(withoutStar(select), depth), [column], [], () => ({
      type: 'mark',
      conditions: [],
      mark: { column },
    }));
    return column;
  }

  /** Whether the test is true of any row. */
  any(select: Select, depth: number, testOf: (row: Column[]) => Expression): Column {
    const subquery = this.bind(select, depth);
    const row = columnsOf(subquery.columns);
    const bound = testOf(row);
    const column = this.environment.statement.factory.create('any', withNullable(BOOLEAN, bound.type.nullable));
    this.defer(subquery, [column, ...row], [bound], ([test]) => ({
      type: 'mark',
      conditions: [],
      mark: { column, test },
    }));
    return column;
  }

  private bind(select: Select, depth: number): Subquery {
    const { statement, outer } = this.environment;
    statement.countJoin();
    const correlation = new Correlation(this.enclosing, outer, statement.factory);
    return { ...bindSelect(select, { ...deeper(this.environment, depth), outer: correlation }), correlation };
  }

  private defer(
    { plan: right, correlation }: Subquery,
    columns: readonly Column[],
    operands: readonly Expression[],
    joinOf: (operands: readonly Expression[]) => Pick<Join, 'type' | 'conditions' | 'mark'>,
  ): void {
    const { parameters } = correlation;
    this.deferred.add(columns, {
      reads: [...parameters.map(({ expression }) => expression), ...operands],
      attach: (input, reads) => ({
        kind: 'join',
        left: withParameters(
          input,
          parameters.map(({ column }, index) => ({ column, expression: reads[index] })),
        ),
        right,
        ...joinOf(reads.slice(parameters.length)),
        ...(correlation.reads > 0 && { lateral: true }),
      }),
    });
  }
}
