// Checksums and cryptographic digests. A call of Node's costs more than a short text's whole digest in generated code,
// but Node has the CPU's own instructions for a long one.
import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { BIGINT, integerType, TEXT, type Value } from '@quern/core';
import { choose } from '@quern/wasm';
import { nullable, strictCall } from '../../binding.ts';
import { asInteger, asString } from '../../conversion.ts';
import type { ScalarFunction } from '../../declaration.ts';
import { callEvaluator } from '../../evaluator.ts';
import { intOf, type SqlValue, type Text, textOf } from '../../sql-value.ts';
import { bufferOf } from '../arguments.ts';
import { chooseText, written } from '../results.ts';
import { MD5, SHA1, SHA256 } from './algorithms.ts';
import { type Algorithm, DIGITS_PER_WORD, digestRoutine } from './blocks.ts';
import { checksumOf } from './checksum.ts';

const MAX_SHORT_BYTES = 256;

const digitsOf = ({ initial }: Algorithm): number => DIGITS_PER_WORD * initial.length;

function digestEmitter(name: string, algorithm: Algorithm): (text: SqlValue) => Text {
  const [writeDigest, digits] = [digestRoutine(algorithm), digitsOf(algorithm)];
  return (text) => {
    const { address, length } = textOf(text);
    const ofShort = (): Text =>
      written(digits, (target) => {
        writeDigest(target, address, length);
        return target.add(digits);
      });
    const ofLong = (): Text =>
      textOf(callEvaluator(([bytes]) => Buffer.from(hash(name, bufferOf(bytes))), [text], TEXT));
    return chooseText(length.le(MAX_SHORT_BYTES), ofShort, ofLong);
  };
}

function digest(name: string, title: string, algorithm: Algorithm): ScalarFunction {
  const [emitDigest, digits] = [digestEmitter(name, algorithm), digitsOf(algorithm)];
  return {
    name,
    doc: { usage: `${name.toUpperCase()}(text)`, summary: `The ${title} digest, as ${digits} hexadecimal digits.` },
    arity: [1, 1],
    bind: ([text]) => strictCall(name, [asString(text)], { ...TEXT, maxLength: digits }),
    emit: ([text]) => emitDigest(text),
  };
}

const SHA2_BY_BITS = new Map<Value | undefined, string>([
  [0n, 'sha256'],
  [224n, 'sha224'],
  [256n, 'sha256'],
  [384n, 'sha384'],
  [512n, 'sha512'],
]);

const emitSha256 = digestEmitter('sha256', SHA256);

function anySha2([text, bits]: readonly Value[]): Value {
  const algorithm = SHA2_BY_BITS.get(bits);
  return algorithm ? Buffer.from(hash(algorithm, bufferOf(text))) : null;
}

const sha2: ScalarFunction = {
  name: 'sha2',
  doc: {
    usage: 'SHA2(text, bits)',
    summary: 'The SHA-2 digest of 224, 256, 384 or 512 bits, in hexadecimal. 0 means 256, and other sizes give NULL.',
  },
  arity: [2, 2],
  bind: ([text, bits]) => strictCall('sha2', [asString(text), asInteger(bits)], nullable({ ...TEXT, maxLength: 128 })),
  specializesOn: (argument) => argument === 1,
  emit: (args, { type, constants }) =>
    SHA2_BY_BITS.get(constants[1]) === 'sha256' ? emitSha256(args[0]) : callEvaluator(anySha2, args, type),
};

const checksum: ScalarFunction = {
  name: 'crc32',
  doc: { usage: 'CRC32(text)', summary: 'The CRC-32 checksum, as an unsigned integer.' },
  arity: [1, 1],
  bind: ([text]) => strictCall('crc32', [asString(text)], integerType(32, true)),
  emit([text]) {
    const { address, length } = textOf(text);
    return choose(
      length.le(MAX_SHORT_BYTES),
      () => checksumOf(address, length)[0].toI64(),
      () => intOf(callEvaluator(([bytes]) => BigInt(crc32(bufferOf(bytes))), [text], BIGINT)),
    );
  },
};

export const digestFunctions: readonly ScalarFunction[] = [
  digest('md5', 'MD5', MD5),
  { ...digest('sha1', 'SHA-1', SHA1), aliases: ['sha'] },
  sha2,
  checksum,
];
