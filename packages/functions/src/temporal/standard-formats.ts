import { TEXT } from '@quern/core';
import { nullable, strictCall } from '../binding.ts';
import { asString } from '../conversion.ts';
import type { ScalarFunction } from '../declaration.ts';
import { bufferOf } from '../text/arguments.ts';

const ISO = { date: '%Y-%m-%d', time: '%H:%i:%s', datetime: '%Y-%m-%d %H:%i:%s' };
const DOTTED_DATETIME = '%Y-%m-%d %H.%i.%s';

const STANDARDS = {
  usa: { date: '%m.%d.%Y', time: '%h:%i:%s %p', datetime: DOTTED_DATETIME },
  jis: ISO,
  iso: ISO,
  eur: { date: '%d.%m.%Y', time: '%H.%i.%s', datetime: DOTTED_DATETIME },
  internal: { date: '%Y%m%d', time: '%H%i%s', datetime: '%Y%m%d%H%i%s' },
};

const FORMATS = new Map(
  Object.entries(STANDARDS).flatMap(([standard, formats]) =>
    Object.entries({ ...formats, timestamp: formats.datetime }).map(([type, format]) => [
      `${type} ${standard}`,
      Buffer.from(format),
    ]),
  ),
);

export const getFormat: ScalarFunction = {
  name: 'get_format',
  doc: {
    usage: 'GET_FORMAT(DATE | TIME | DATETIME, standard)',
    summary: "The format for DATE_FORMAT of `'USA'`, `'JIS'`, `'ISO'`, `'EUR'` or `'INTERNAL'`, or else NULL.",
  },
  arity: [2, 2],
  bind: (args) => strictCall('get_format', args.map(asString), nullable(TEXT)),
  evaluator: () => (args) => FORMATS.get(args.map(bufferOf).join(' ').toLowerCase()) ?? null,
};
