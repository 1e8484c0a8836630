import type { ScalarFunction } from '../declaration.ts';
import { baseFunctions } from './bases.ts';
import { buildingFunctions } from './building.ts';
import { characterCodeFunctions } from './character-codes.ts';
import { digestFunctions } from './digests/index.ts';
import { encodingFunctions } from './encodings.ts';
import { format } from './grouped-number.ts';
import { caseFunctions } from './letter-case.ts';
import { like } from './like.ts';
import { listFunctions } from './lists.ts';
import { paddingFunctions } from './padding.ts';
import { integerText } from './read-number.ts';
import { regexpFunctions } from './regexp/index.ts';
import { slicingFunctions } from './slicing.ts';
import { substringIndex } from './substring-index.ts';
import { uuid } from './uuid.ts';

export { emitTextCast } from './casts.ts';
export { findBytes } from './find-bytes.ts';
export { maxNumberBytes, printNumber } from './number-text.ts';

export const textFunctions: readonly ScalarFunction[] = [
  like,
  ...regexpFunctions,
  ...slicingFunctions,
  substringIndex,
  ...listFunctions,
  ...characterCodeFunctions,
  ...buildingFunctions,
  ...paddingFunctions,
  ...caseFunctions,
  ...encodingFunctions,
  ...baseFunctions,
  format,
  ...digestFunctions,
  integerText,
  uuid,
];
