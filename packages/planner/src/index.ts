export * from './binder/index.ts';
export { constantRowOf } from './constant-row.ts';
export { explain } from './explain/explain.ts';
export { profileOf } from './explain/profile.ts';
export type { BoundQuery, BoundStatement, BoundWrite, ResultColumn } from './logical-plan.ts';
export { planStatement, type QueryPlan } from './plan-statement.ts';
export { PLANNER_OPTIMIZATIONS } from './rules/index.ts';
