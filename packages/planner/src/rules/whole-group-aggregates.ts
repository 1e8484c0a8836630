import {
  BIGINT,
  BOOLEAN,
  type Column,
  type Computed,
  call as callOf,
  type Expression,
  expressionKey,
  literal,
  notSupported,
  type SortKey,
  type WindowCall,
  withNullable,
} from '@quern/core';
import { DISTINCT_COUNT, findWindow, groupingKey, isVolatile, orderingKey } from '@quern/functions';
import type { Aggregate, ColumnFactory, LogicalAggregateCall, Plan, Window } from '../logical-plan.ts';
import { project } from '../nodes.ts';
import type { Rule } from '../rule.ts';

const WHOLE_PARTITION = { start: { kind: 'unbounded' }, end: { kind: 'unbounded' } } as const;

/** A plan that grows by projections and windows. */
class Layers {
  private plan: Plan;
  private pending: Computed[] = [];
  private readonly known = new Map<string, Column>();
  private readonly columns: ColumnFactory;

  constructor(plan: Plan, columns: ColumnFactory) {
    this.plan = plan;
    this.columns = columns;
  }

  columnFor(expression: Expression): Column {
    if (expression.kind === 'column') return expression;
    const known = this.known.get(expressionKey(expression));
    if (known) return known;
    const column = this.columns.create('value', expression.type);
    this.pending.push({ column, expression });
    if (!isVolatile(expression)) this.known.set(expressionKey(expression), column);
    return column;
  }

  /** Calls that want the same order share a window. */
  addWindows(partitionBy: readonly Column[], calls: readonly OrderedCall[]): void {
    const orderOf = ({ orderBy }: OrderedCall) => orderBy.map((key) => `${key.column.id} ${key.descending}`).join();
    for (const alike of Map.groupBy(calls, orderOf).values()) {
      const [{ orderBy }] = alike;
      this.plan = { kind: 'window', input: this.top(), partitionBy, orderBy, calls: alike.map(({ call }) => call) };
    }
  }

  top(): Plan {
    this.plan = project(this.plan, this.pending);
    this.pending = [];
    return this.plan;
  }
}

interface OrderedCall {
  readonly call: WindowCall;
  readonly orderBy: readonly SortKey[];
}

const ascending = (column: Column): SortKey => ({ column, descending: false });

/** The first argument in one row of each set that has equal arguments, and NULL in the others. */
function withoutRepeats(
  layers: Layers,
  keys: readonly Column[],
  args: readonly Expression[],
  orderBy: readonly SortKey[],
  columns: ColumnFactory,
): Expression {
  const varying = args.filter(({ kind }) => kind !== 'literal').map((value) => layers.columnFor(groupingKey(value)));
  const column = columns.create('repeat', BIGINT);
  const call = { column, name: 'row_number', args: [], frame: WHOLE_PARTITION };
  layers.addWindows([...keys, ...varying], [{ call, orderBy }]);
  const type = withNullable(args[0].type, true);
  return callOf('case', [callOf('equal', [column, literal(1n, BIGINT)], BOOLEAN), args[0], literal(null, type)], type);
}

function asWindowCall(
  layers: Layers,
  keys: readonly Column[],
  aggregate: LogicalAggregateCall,
  columns: ColumnFactory,
): OrderedCall {
  const { name, distinct } = aggregate;
  const declaration = findWindow(name);
  const read = declaration?.arity[1];
  const operandOf = (value: Expression) => (value.kind === 'literal' ? value : layers.columnFor(value));
  const given = distinct ? aggregate.args.map(operandOf) : aggregate.args.slice(0, read).map(operandOf);
  const ownOrder = declaration?.sortsFirstArgument ? given.slice(0, 1) : given.slice(read ?? given.length);
  const orderBy = aggregate.orderBy?.length
    ? aggregate.orderBy.map(({ expression, descending }) => ({ column: layers.columnFor(expression), descending }))
    : ownOrder.map((value) => ascending(layers.columnFor(orderingKey(value))));
  const args = given.slice(0, read);
  if (distinct) args[0] = layers.columnFor(withoutRepeats(layers, keys, given, orderBy, columns));
  const column = columns.create(name, withNullable(aggregate.column.type, true));
  return { call: { column, name, args, frame: WHOLE_PARTITION, presorted: true, firstRowOnly: true }, orderBy };
}

function lowerAggregate(plan: Aggregate, columns: ColumnFactory): Plan | undefined {
  if (plan.aggregates.some(({ name }) => name === DISTINCT_COUNT)) {
    const counted = (call: LogicalAggregateCall) =>
      call.name === DISTINCT_COUNT ? { ...call, name: 'count', distinct: true } : call;
    return { ...plan, aggregates: plan.aggregates.map(counted) };
  }
  if (!plan.aggregates.some(({ name }) => findWindow(name))) return undefined;
  const layers = new Layers(plan.input, columns);
  const partitionBy = plan.keys.map(({ expression }) => layers.columnFor(expression));
  const calls: OrderedCall[] = [];
  const aggregates = plan.aggregates.map((aggregate) => {
    if (!findWindow(aggregate.name)) return aggregate;
    const ordered = asWindowCall(layers, partitionBy, aggregate, columns);
    calls.push(ordered);
    return { column: aggregate.column, name: 'any_value', args: [ordered.call.column], distinct: false };
  });
  layers.addWindows(partitionBy, calls);
  const keys = plan.keys.map((key, index) => ({ ...key, expression: partitionBy[index] }));
  return { ...plan, input: layers.top(), keys, aggregates };
}

/** A call that sorts its argument gets a window in that order. */
function lowerWindow(plan: Window, columns: ColumnFactory): Plan | undefined {
  if (plan.calls.some(({ name }) => name === DISTINCT_COUNT)) throw notSupported('APPROX_COUNT_DISTINCT over a window');
  const sorts = ({ name, presorted }: WindowCall): boolean =>
    !presorted && findWindow(name)?.sortsFirstArgument === true;
  if (!plan.calls.some(sorts)) return undefined;
  const others = plan.calls.filter((call) => !sorts(call));
  const layers = new Layers(others.length > 0 ? { ...plan, calls: others } : plan.input, columns);
  const isWhole = ({ kind }: WindowCall['frame']['start']): boolean =>
    kind === 'unbounded' || (kind === 'peers' && plan.orderBy.length === 0);
  const calls = plan.calls.filter(sorts).map((call): OrderedCall => {
    if (!isWhole(call.frame.start) || !isWhole(call.frame.end))
      throw notSupported('MEDIAN, a percentile or WINDOW_FUNNEL over a frame that is less than its partition');
    const orderBy = [ascending(layers.columnFor(orderingKey(call.args[0])))];
    return { call: { ...call, frame: WHOLE_PARTITION, presorted: true }, orderBy };
  });
  layers.addWindows(plan.partitionBy, calls);
  return layers.top();
}

/**
 * An aggregate that needs all of a group's values at once is a window call over the group. Only the group's first row
 * gets the result, so that a long one is not copied for every row, and ANY_VALUE skips the NULLs of the others.
 */
export const wholeGroupAggregates: Rule = {
  name: 'whole_group_aggregates',
  description: 'Computes GROUP_CONCAT, percentiles and their like over sorted groups',
  required: true,
  apply(plan, { columns }) {
    if (plan.kind === 'aggregate') return lowerAggregate(plan, columns);
    return plan.kind === 'window' ? lowerWindow(plan, columns) : undefined;
  },
};
