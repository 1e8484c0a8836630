import type { ScalarFunction } from '../declaration.ts';

export const jsonFunctions: readonly ScalarFunction[] = [];
