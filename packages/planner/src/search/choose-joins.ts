import type { Demand } from '../analysis/demand.ts';
import type { Plan } from '../logical-plan.ts';
import type { PlanningOptions } from './options.ts';

export const chooseJoins = (plan: Plan, _demand: Demand, _options: PlanningOptions): Plan => plan;
