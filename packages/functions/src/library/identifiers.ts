// UUIDs and IPv6 addresses in their binary forms.
import { BOOLEAN, BYTES, QuernError, TEXT, type Value } from '@quern/core';
import { asCondition, asString } from '../conversion.ts';
import type { ScalarFunction } from '../declaration.ts';
import { bindCall } from '../registry.ts';
import { bufferOf } from '../text/arguments.ts';
import { quotedValue } from '../text/results.ts';
import { declareOnHost } from './declare.ts';

const UUID_BYTES = 16;
const DASHED = String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`;
const UUID = new RegExp(String.raw`^(?:[\da-f]{32}|${DASHED}|\{${DASHED}\})$`, 'i');

const wrongValue = (name: string, value: Value): QuernError =>
  new QuernError('badFunctionValue', `Incorrect string value: ${quotedValue(value, TEXT)} for function ${name}`);

const isUuid = declareOnHost({
  name: 'is_uuid',
  doc: {
    usage: 'IS_UUID(text)',
    summary: 'Whether it is 32 hexadecimal digits, alone, with dashes, or with dashes and braces.',
  },
  parameters: [asString],
  type: BOOLEAN,
  compute: ([text]) => (UUID.test(bufferOf(text).toString('latin1')) ? 1n : 0n),
});

/** A NULL flag is false. */
const withFlag = (declaration: ScalarFunction): ScalarFunction => ({
  ...declaration,
  bind: ([value, ...flag], session) =>
    declaration.bind([value, ...flag.map((swap) => bindCall('is_true', [swap], session))], session),
});

const uuidToBytes = declareOnHost({
  name: 'uuid_to_bin',
  doc: {
    usage: 'UUID_TO_BIN(text[, swap])',
    summary: 'A UUID as 16 bytes. `swap` exchanges its first and third groups.',
  },
  parameters: [asString, asCondition],
  optional: 1,
  type: { ...BYTES, maxLength: UUID_BYTES },
  compute([value, swap]) {
    const text = bufferOf(value).toString('latin1');
    if (!UUID.test(text)) throw wrongValue('uuid_to_bin', value);
    const digits = text.replace(/[-{}]/g, '');
    return Buffer.from(swap ? digits.replace(/(.{8})(.{4})(.{4})/, '$3$2$1') : digits, 'hex');
  },
});

const bytesToUuid = declareOnHost({
  name: 'bin_to_uuid',
  doc: { usage: 'BIN_TO_UUID(bytes[, swap])', summary: 'The inverse of UUID_TO_BIN.' },
  parameters: [asString, asCondition],
  optional: 1,
  type: { ...TEXT, maxLength: 36 },
  compute([bytes, swap]) {
    if (bufferOf(bytes).length !== UUID_BYTES) throw wrongValue('bin_to_uuid', bytes);
    const stored = bufferOf(bytes).toString('hex');
    const digits = swap ? stored.replace(/(.{4})(.{4})(.{8})/, '$3$2$1') : stored;
    return Buffer.from(digits.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'));
  },
});

/** `shape` is of the address's hexadecimal digits. */
function embeddingTest(name: string, example: string, shape: RegExp): ScalarFunction {
  const test = declareOnHost({
    name,
    doc: {
      usage: `${name.toUpperCase()}(bytes)`,
      summary: `Whether a result of INET6_ATON is like \`${example}\`. NULL gives 0.`,
    },
    parameters: [asString],
    type: BOOLEAN,
    compute: ([bytes]) => (shape.test(bufferOf(bytes).toString('hex')) ? 1n : 0n),
  });
  return { ...test, bind: (args, session) => bindCall('is_true', [test.bind(args, session)], session) };
}

export const identifierFunctions: readonly ScalarFunction[] = [
  isUuid,
  withFlag(uuidToBytes),
  withFlag(bytesToUuid),
  embeddingTest('is_ipv4_compat', '::10.0.5.9', /^0{24}(?!0{7}[01]).{8}$/),
  embeddingTest('is_ipv4_mapped', '::ffff:10.0.5.9', /^0{20}ffff.{8}$/),
];
