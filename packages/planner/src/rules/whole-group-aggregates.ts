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
import {
  DISTINCT_COUNT,
  findWindowBody,
  groupingKey,
  isVolatile,
  orderingKey,
  type WindowFunction,
} from '@quern/functions';
import type { Aggregate, ColumnFactory, LogicalAggregateCall, Plan, Window } from '../logical-plan.ts';
import { project } from '../nodes.ts';
import type { Rule } from '../rule.ts';

const WHOLE_PARTITION = { start: { kind: 'unbounded' }, end: { kind: 'unbounded' } } as const;

/** A plan that grows by projections and windows. */
class Layers {
  private plan: Plan;
  private pending: Computed[] = [];
  private readonly known = new Map<string, Column>();
  readonly columns: ColumnFactory;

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

  /** Calls that want the same order share a window. Those that want none come first, to see the input's. */
  addWindows(partitionBy: readonly Column[], calls: readonly OrderedCall[]): void {
    const orderOf = ({ orderBy }: OrderedCall) => orderBy.map((key) => `${key.column.id} ${key.descending}`).join();
    const fewestKeysFirst = calls.toSorted((left, right) => left.orderBy.length - right.orderBy.length);
    for (const alike of Map.groupBy(fewestKeysFirst, orderOf).values()) {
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

/** `value` in the first of each set of rows whose keys are equal, and NULL in the others. */
function withoutRepeats(
  layers: Layers,
  value: Expression,
  keys: readonly Column[],
  orderBy: readonly SortKey[],
): Column {
  const column = layers.columns.create('repeat', BIGINT);
  layers.addWindows(keys, [{ call: { column, name: 'row_number', args: [], frame: WHOLE_PARTITION }, orderBy }]);
  const type = withNullable(value.type, true);
  const isFirst = callOf('equal', [column, literal(1n, BIGINT)], BOOLEAN);
  return layers.columnFor(callOf('case', [isFirst, value, literal(null, type)], type));
}

/** Arguments past those that the body reads are what DISTINCT compares, and sorts by where no order is given. */
function asWindowCall(
  layers: Layers,
  keys: readonly Column[],
  aggregate: LogicalAggregateCall,
  body: WindowFunction,
): OrderedCall {
  const { name, distinct } = aggregate;
  const inOrderOf = (value: Expression): SortKey => ascending(layers.columnFor(orderingKey(value)));
  const operands = aggregate.args.slice(0, distinct ? undefined : body.arity[1]);
  const args = operands.map((value) => (value.kind === 'literal' ? value : layers.columnFor(value)));
  const compared = args.splice(body.arity[1]);
  const orderBy = aggregate.orderBy?.length
    ? aggregate.orderBy.map(({ expression, descending }) => ({ column: layers.columnFor(expression), descending }))
    : compared.map(inOrderOf);
  if (distinct) {
    const values = (compared.length > 0 ? compared : args).map((value) => layers.columnFor(groupingKey(value)));
    args[0] = withoutRepeats(layers, args[0], [...keys, ...values], orderBy);
  }
  const column = layers.columns.create(name, withNullable(aggregate.column.type, true));
  return {
    call: { column, name, args, frame: WHOLE_PARTITION, presorted: true, firstRowOnly: true },
    orderBy: body.sortsFirstArgument ? [inOrderOf(args[0])] : orderBy,
  };
}

function lowerAggregate(plan: Aggregate, columns: ColumnFactory): Plan | undefined {
  if (plan.aggregates.some(({ name }) => name === DISTINCT_COUNT)) {
    const counted = (call: LogicalAggregateCall) =>
      call.name === DISTINCT_COUNT ? { ...call, name: 'count', distinct: true } : call;
    return { ...plan, aggregates: plan.aggregates.map(counted) };
  }
  if (!plan.aggregates.some(({ name }) => findWindowBody(name))) return undefined;
  const layers = new Layers(plan.input, columns);
  const partitionBy = plan.keys.map(({ expression }) => layers.columnFor(expression));
  const calls: OrderedCall[] = [];
  const aggregates = plan.aggregates.map((aggregate) => {
    const body = findWindowBody(aggregate.name);
    if (!body) return aggregate;
    const ordered = asWindowCall(layers, partitionBy, aggregate, body);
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
    !presorted && findWindowBody(name)?.sortsFirstArgument === true;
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
