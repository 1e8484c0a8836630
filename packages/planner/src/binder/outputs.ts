import { type Column, type Computed, type Expression, expressionKey } from '@quern/core';
import { isVolatile } from '@quern/functions';
import type { ColumnFactory, Plan } from '../logical-plan.ts';
import { project } from '../nodes.ts';

/** The columns that one projection adds. Expressions that are written alike share one, unless they are volatile. */
export class Outputs {
  private readonly factory: ColumnFactory;
  private readonly outerColumns: ReadonlySet<number> | undefined;
  private readonly outputs: Computed[] = [];
  private readonly shared = new Map<string, Column>();

  /** A column of an enclosing query is not one of the input's, so it is copied like any other expression. */
  constructor(factory: ColumnFactory, outerColumns?: ReadonlySet<number>) {
    this.outerColumns = outerColumns;
    this.factory = factory;
  }

  columnFor(expression: Expression, name: string): Column {
    if (expression.kind === 'column' && !this.outerColumns?.has(expression.id)) return expression;
    const key = expressionKey(expression);
    const known = this.shared.get(key);
    if (known) return known;
    const column = this.factory.create(name, expression.type);
    this.outputs.push({ column, expression });
    if (!isVolatile(expression)) this.shared.set(key, column);
    return column;
  }

  over(input: Plan): Plan {
    return project(input, this.outputs);
  }
}
