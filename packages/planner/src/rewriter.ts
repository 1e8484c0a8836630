// Walks a plan and applies rules to its nodes.
import type { Demand } from './analysis/demand.ts';
import type { Plan } from './logical-plan.ts';
import { mapInputs } from './nodes.ts';
import type { Pass, Rule, RuleContext } from './rule.ts';

export class Rewriter {
  /** The names of the rules that have changed the plan. */
  readonly applied = new Set<string>();
  private readonly demand: Demand;
  private readonly context: Omit<RuleContext, 'demand'>;
  private readonly disabled: readonly string[];

  constructor(demand: Demand, context: Omit<RuleContext, 'demand'>, disabled: readonly string[]) {
    this.demand = demand;
    this.context = context;
    this.disabled = disabled;
  }

  run(original: Plan, passes: readonly Pass[]): Plan {
    let plan = original;
    for (const pass of passes) {
      const rules = ('name' in pass ? [pass] : pass).filter(
        ({ name, required }) => required || !this.disabled.includes(name),
      );
      if (rules.length > 0) plan = this.rewrite(plan, rules, this.demand);
    }
    return plan;
  }

  private rewrite(original: Plan, rules: readonly Rule[], demand: Demand): Plan {
    let plan = original;
    if (rules[0].fromLeaves) {
      plan = this.rewriteInputs(plan, rules, demand);
      return this.applyFirst(plan, rules, demand) ?? plan;
    }
    for (let next: Plan | undefined = plan; next; next = this.applyFirst(plan, rules, demand)) plan = next;
    return this.rewriteInputs(plan, rules, demand);
  }

  private rewriteInputs(plan: Plan, rules: readonly Rule[], demand: Demand): Plan {
    if (plan.kind !== 'share')
      return mapInputs(plan, (input, index) => this.rewrite(input, rules, demand.below(plan, index)));
    // The readers go first, since they decide what is demanded of the definition.
    const input = this.rewrite(plan.input, rules, demand.below(plan, 1));
    const definition = this.rewrite(plan.definition, rules, demand.below({ ...plan, input }, 0));
    return mapInputs(plan, (_, index) => (index === 0 ? definition : input));
  }

  private applyFirst(plan: Plan, rules: readonly Rule[], demand: Demand): Plan | undefined {
    for (const rule of rules) {
      const { columns, memoryBytes } = this.context;
      const replacement = rule.apply(plan, { demand, columns, memoryBytes });
      if (!replacement) continue;
      this.applied.add(rule.name);
      return replacement;
    }
    return undefined;
  }
}
