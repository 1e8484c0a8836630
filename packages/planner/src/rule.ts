import type { Demand } from './analysis/demand.ts';
import type { ColumnFactory, Plan } from './logical-plan.ts';

export interface RuleContext {
  /** What is used of the node's rows. The replacement must give those columns, under the same ids. */
  readonly demand: Demand;
  readonly columns: ColumnFactory;
  /** The most that the statement can hold on any one worker. */
  memoryBytes(): number;
}

/** A rewrite of one node. The driver tries it from the root down, and again on each replacement. */
export interface Rule {
  readonly name: string;
  readonly description: string;
  /** Set where the engine cannot run a plan without the rewrite, so that it cannot be switched off. */
  readonly required?: true;
  /** Set where the driver is to try it just once on each node, after the node's inputs. */
  readonly fromLeaves?: true;
  /** Gives nothing where the rule does not apply, which must be so in the end for what it has built. */
  apply(plan: Plan, context: RuleContext): Plan | undefined;
}

/** One walk over the plan. Several rules share a walk where each makes work for the others further down. */
export type Pass = Rule | readonly Rule[];
