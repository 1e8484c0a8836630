// How a subquery or a LATERAL table reads the queries around it.
import { type Column, type Computed, type Expression, expressionKey } from '@quern/core';
import type { ColumnNode, FunctionNode } from '@quern/sql';
import type { ColumnFactory, Plan } from '../logical-plan.ts';
import { project } from '../nodes.ts';

export type Resolve = (node: ColumnNode) => Expression | undefined;

/** What one clause of a query offers to the queries inside it. */
export interface Enclosing {
  readonly resolve: Resolve;
  /** Set in the clauses that are computed after grouping. */
  readonly aggregates?: { readonly resolve: Resolve; bind(node: FunctionNode): Expression };
}

/** Gives each parameter its value, unless it is a column of the input already. */
export const withParameters = (input: Plan, parameters: readonly Computed[]): Plan =>
  project(
    input,
    parameters.filter(({ column, expression }) => column !== expression),
  );

export class Correlation {
  readonly parent: Correlation | undefined;
  /** How often the inner query has read the enclosing one, or one around that. */
  reads = 0;
  private readonly enclosing: Enclosing;
  private readonly factory: ColumnFactory;
  private readonly passed = new Map<string, Computed>();

  constructor(enclosing: Enclosing, parent: Correlation | undefined, factory: ColumnFactory) {
    this.enclosing = enclosing;
    this.parent = parent;
    this.factory = factory;
  }

  /** The columns by which the inner query reads values of the enclosing one. */
  get parameters(): Computed[] {
    return [...this.passed.values()];
  }

  column(node: ColumnNode): Column | undefined {
    const own = this.enclosing.resolve(node);
    return this.counted(own ? this.pass(own, node.name) : this.parent?.column(node));
  }

  /** An aggregate belongs to the innermost query that has one of its `columns`, if that can aggregate here. */
  aggregate(node: FunctionNode, columns: readonly ColumnNode[]): Column | undefined {
    const { resolve, aggregates } = this.enclosing;
    if (!columns.some(aggregates?.resolve ?? resolve)) return this.counted(this.parent?.aggregate(node, columns));
    return this.counted(aggregates && this.pass(aggregates.bind(node), node.name));
  }

  private counted(column: Column | undefined): Column | undefined {
    if (column) this.reads++;
    return column;
  }

  /** Grouping gives a column a new id, so where it may follow, even a column is passed under one of its own. */
  private pass(expression: Expression, name: string): Column {
    const key = expressionKey(expression);
    const known = this.passed.get(key);
    if (known) return known.column;
    const isFinal = expression.kind === 'column' && !this.enclosing.aggregates;
    const column = isFinal ? expression : this.factory.create(name, expression.type);
    this.passed.set(key, { column, expression });
    return column;
  }
}
