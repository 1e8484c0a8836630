// Calls of a function at its edges, made from the names of the parameters in its documented usage.
import type { ScalarFunction } from '@quern/functions';

/** The first value of a kind is an ordinary one, which an argument has while another goes through its edges. */
const VALUES = {
  text: ["'ab,c'", "''", "'é😀 ß'", "' '", '12.50'],
  number: ['2.5', '0', '-1', '9223372036854775807', '-9223372036854775807', '1e300', '0.000001'],
  count: ['2', '0', '-1', '100'],
  datetime: [
    "TIMESTAMP'2024-02-29 13:04:05'",
    "'1000-01-01'",
    "'9999-12-31 23:59:59'",
    "'1969-12-31 23:59:59.5'",
    "''",
    "'é'",
  ],
  time: ["TIME'10:04:05'", "'838:59:59'", "'-838:59:59'", "'00:00:00.000001'", "''", "'é'"],
  format: ["'%H:%i'", "''", "'é%'"],
  json: [`'{"a": [1, "é"]}'`, "'[]'", "'{}'", "'null'", "'18446744073709551615'", `'"😀"'`],
  path: ["'$.a'", "'$.a[1]'", "'$.a[4294967295]'", `'$."é"'`],
  period: ['202402', '7001', '999912'],
  zone: ["'+02:00'", "'-12:59'", "''", "'é'"],
} as const;

type Kind = keyof typeof VALUES;

const PARAMETERS: Readonly<Record<Exclude<Kind, 'text'>, string>> = {
  number: 'x y base bound bits number seconds condition first',
  count: 'count length position places occurrence mode days day year hours minutes months code radix',
  datetime: 'datetime date start end',
  time: 'time',
  format: 'format',
  json: 'json patch',
  path: 'path',
  period: 'period',
  zone: 'zone',
};

/** For a function whose usage is no plain list, or whose parameters' names mislead. */
const USAGES: Readonly<Record<string, string | undefined>> = {
  conv: 'CONV(text, radix, radix)',
  convert_tz: 'CONVERT_TZ(datetime, zone, zone)',
  date_add: 'DATE_ADD(datetime, INTERVAL count MONTH)',
  date_sub: 'DATE_SUB(datetime, INTERVAL count DAY)',
  extract: 'EXTRACT(YEAR_MONTH FROM datetime)',
  format: 'FORMAT(x, places)',
  get_format: 'GET_FORMAT(DATE, text)',
  json_contains: 'JSON_CONTAINS(json, json)',
  json_contains_path: "JSON_CONTAINS_PATH(json, 'one', path)",
  json_search: "JSON_SEARCH(json, 'all', text)",
  json_valid: 'JSON_VALID(text)',
  json_value: 'JSON_VALUE(json, path)',
  like: 'text LIKE pattern',
  log: 'LOG(base, x)',
  period_diff: 'PERIOD_DIFF(period, period)',
  rand: 'RAND(count)',
  timestampdiff: 'TIMESTAMPDIFF(MONTH, start, end)',
  trim: 'TRIM(unwanted FROM text)',
  unix_timestamp: 'UNIX_TIMESTAMP(datetime)',
};

const kindOf = (parameter: string): Kind =>
  (Object.keys(PARAMETERS) as (keyof typeof PARAMETERS)[]).find((kind) =>
    PARAMETERS[kind].split(' ').includes(parameter),
  ) ?? 'text';

/** Optional parameters are left out. */
export function edgeCallsOf({ name, doc }: ScalarFunction): string[] {
  const usage = USAGES[name] ?? `${doc?.usage.replace(/\[.*]|, \.\.\./g, '').split(')')[0]})`;
  // Parameters are at the odd places.
  const pieces = usage.split(/(?<!')\b([a-z_]+)\b/);
  const valuesAt = (place: number): readonly string[] => VALUES[kindOf(pieces[place])];
  const ordinary = pieces.map((piece, place) => (place % 2 === 1 ? valuesAt(place)[0] : piece));
  const varied = pieces.flatMap((_, place) =>
    place % 2 === 1 ? ['NULL', ...valuesAt(place)].map((value) => ordinary.with(place, value).join('')) : [],
  );
  return [...new Set([ordinary.join(''), ...varied])];
}
