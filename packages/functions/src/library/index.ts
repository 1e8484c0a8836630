import type { ScalarFunction } from '../declaration.ts';
import { bitSetFunctions } from './bit-sets.ts';
import { compressionFunctions } from './compression.ts';
import { encryptionFunctions } from './encryption.ts';
import { identifierFunctions } from './identifiers.ts';
import { interval } from './interval.ts';
import { quantityFunctions } from './quantities.ts';
import { seededRandomFunctions } from './seeded-random.ts';
import { soundex } from './soundex.ts';

export const libraryFunctions: readonly ScalarFunction[] = [
  ...bitSetFunctions,
  ...compressionFunctions,
  ...encryptionFunctions,
  ...identifierFunctions,
  ...quantityFunctions,
  ...seededRandomFunctions,
  interval,
  soundex,
];
