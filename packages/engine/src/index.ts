export * from './constant.ts';
export * from './engine.ts';
export * from './exchange.ts';
export * from './row-function.ts';
