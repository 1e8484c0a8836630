// Random expressions and conditions over some columns.
import type { Choices } from './choices.ts';
import { aligned, isExact, nudged, smallInteger } from './exact-numbers.ts';
import { functionOfFamily } from './functions.ts';
import { likePattern, regularExpression } from './patterns.ts';
import { differing, joined, literal, quoted, type Sql, sql, type Term } from './terms.ts';

const COMPARISONS = ['=', '<', '>', '<=', '>=', '<>'];
const INTEGER_EDGES = [0n, 2n ** 7n, 2n ** 32n, 2n ** 63n, 2n ** 64n]
  .flatMap((edge) => [edge, edge - 1n, -edge])
  .map(String);

/** Terms of one family, in forms that may meet in one comparison or CASE, and a term for any one of them. */
function unified(terms: readonly Term[]): { parts: readonly Sql[]; result: Term } {
  const samples = terms[0].samples;
  const common = terms.every(isExact) ? aligned(terms) : { parts: terms, bounds: undefined };
  if (!common) return unified(terms.map(() => terms[0]));
  return { parts: common.parts, result: { ...terms[0], samples, bounds: common.bounds } };
}

export class Expressions {
  private readonly choices: Choices;
  private readonly columns: readonly Term[];

  constructor(choices: Choices, columns: readonly Term[]) {
    this.choices = choices;
    this.columns = columns;
  }

  /** Text has more paths through the engine than its share of the columns. */
  column(): Term {
    const texts = this.columns.filter(({ family }) => family === 'text');
    return this.choices.pick(this.choices.chance(0.15) && texts.length > 0 ? texts : this.columns);
  }

  value(depth = 2): Term {
    return depth > 0 && this.choices.chance(0.35) ? this.functionOf(this.value(depth - 1), depth - 1) : this.column();
  }

  /** With a depth of 0, it reads nothing but the term. */
  functionOf(term: Term, depth = 0): Term {
    const { choices } = this;
    const other = (): Term => (depth > 0 ? this.alike(term) : this.literalNear(term));
    const condition = (): Sql => (depth > 0 ? this.condition(depth - 1) : this.predicate(term, other));
    return choices.weighted<Term>([
      [7, () => functionOfFamily(choices, term, other) ?? term],
      [3, () => this.choiceBetween(term, other(), condition)],
      [1, () => this.asNumber(condition())],
    ]);
  }

  condition(depth = 2): Sql {
    const { choices } = this;
    const several = (operator: string) => (): Sql =>
      sql`(${joined(
        choices.list(2, 3, () => this.condition(depth - 1)),
        operator,
      )})`;
    const simple = (): Sql => {
      const term = this.value(depth);
      return this.predicate(term, () => (choices.chance(0.15) ? this.alike(term) : this.comparand(term)));
    };
    if (depth === 0) return simple();
    return choices.weighted([
      [14, simple],
      [2, several(' OR ')],
      [1, several(' AND ')],
      [1, () => sql`(1 ${choices.pick(['=', '<=', '>=', '<'])} 1)`],
      [0.5, () => sql`(${simple()} ${differing('XOR', '<>')} ${simple()})`],
      [1, () => sql`(NOT ${this.condition(depth - 1)})`],
      [0.5, () => sql`(${this.condition(depth - 1)} IS ${choices.pick(['TRUE', 'NOT TRUE', 'FALSE', 'NULL'])})`],
    ]);
  }

  /** A comparison of the kind that a scan settles on stored values. */
  range(column: Term): Sql {
    return this.comparison(column, this.comparand(column));
  }

  comparison(left: Term, right: Term): Sql {
    return sql`(${joined(unified([left, right]).parts, ` ${this.choices.pick(COMPARISONS)} `)})`;
  }

  literalNear({ family, samples }: Term): Term {
    const { choices } = this;
    const sample = choices.pick(choices.chance(0.2) ? [samples[0], samples[samples.length - 1]] : samples);
    if (!choices.chance(0.3)) return literal(family, sample);
    if (family === 'exact') return literal(family, nudged(sample, choices.pick([1, -1]), choices.pick([0, 0, 1])));
    if (family === 'text') return literal(family, choices.pick(['', `${sample} `, [...sample].slice(0, -1).join('')]));
    return literal(family, family === 'bytes' ? `${sample}00` : sample);
  }

  /** A literal to compare the term with, at times of another type. */
  private comparand(term: Term): Term {
    const near = this.literalNear(term);
    const [value] = near.samples;
    if (!this.choices.chance(0.25)) return near;
    switch (term.family) {
      case 'date':
      case 'datetime': {
        const day = value.slice(0, 10);
        const asText = { ...near, quern: `'${value}'` };
        return this.choices.pick([asText, literal('date', day), literal('datetime', `${day} 00:00:00.000001`)]);
      }
      case 'float':
        return literal('float', String(Number(value) * (1 - 2 ** -40)));
      case 'exact':
        return literal('exact', this.choices.pick(INTEGER_EDGES));
      default:
        return near;
    }
  }

  alike(term: Term): Term {
    const columns = this.columns.filter(({ family }) => family === term.family);
    return columns.length > 0 && this.choices.chance(0.6) ? this.choices.pick(columns) : this.literalNear(term);
  }

  private asNumber(condition: Sql): Term {
    return smallInteger(differing(condition, sql`CAST(${condition} AS INTEGER)`), 0, 1);
  }

  private predicate(term: Term, other: () => Term): Sql {
    const { choices } = this;
    const not = choices.chance(0.25) ? 'NOT ' : '';
    const against = (count: number, write: (parts: readonly Sql[]) => Sql) => (): Sql =>
      write(unified([term, ...Array.from({ length: count }, other)]).parts);
    const comparison = (parts: readonly Sql[]): Sql =>
      sql`(${joined(choices.chance(0.15) ? parts.toReversed() : parts, ` ${choices.pick(COMPARISONS)} `)})`;
    const inList = ([value, ...list]: readonly Sql[]): Sql =>
      sql`(${value} ${not}IN (${joined(choices.chance(0.1) ? [...list, 'NULL'] : list)}))`;
    const pattern = (make: typeof likePattern): Sql => quoted(make(choices, choices.pick(term.samples)));
    const forText = Number(term.family === 'text');
    return choices.weighted([
      [8, against(1, comparison)],
      [2, against(2, ([value, low, high]) => sql`(${value} ${not}BETWEEN ${low} AND ${high})`)],
      [2, () => against(choices.pick([1, 2, 3, 5, 20]), inList)()],
      [1.5, () => sql`(${term} IS ${choices.pick(['', 'NOT '])}NULL)`],
      [0.5, against(1, ([left, right]) => sql`(${left} ${differing('<=>', 'IS NOT DISTINCT FROM')} ${right})`)],
      [9 * forText, () => sql`(${term} ${not}LIKE ${pattern(likePattern)}${differing('', " ESCAPE '\\'")})`],
      [
        5 * forText,
        () => sql`(${not}${differing('REGEXP_LIKE', 'regexp_matches')}(${term}, ${pattern(regularExpression)}))`,
      ],
    ]);
  }

  private choiceBetween(first: Term, second: Term, condition: () => Sql): Term {
    const { choices } = this;
    const { parts, result } = unified([first, second]);
    const [left, right] = parts;
    const extreme = (name: string): Sql => {
      const call = sql`${name}(${left}, ${right})`;
      return differing(call, sql`CASE WHEN ${left} IS NOT NULL AND ${right} IS NOT NULL THEN ${call} END`);
    };
    const text = choices.weighted([
      [2, () => sql`COALESCE(${left}, ${right})`],
      [3, () => sql`CASE WHEN ${condition()} THEN ${left} ELSE ${right} END`],
      [1, () => sql`IF(${condition()}, ${left}, NULL)`],
      [1, () => extreme(choices.pick(['LEAST', 'GREATEST']))],
    ]);
    return choices.chance(0.12) ? { ...first, ...this.nullIf(first, parts) } : { ...result, ...text };
  }

  private nullIf(term: Term, [left, right]: readonly Sql[]): Sql {
    return differing(sql`NULLIF(${term}, ${right})`, sql`CASE WHEN ${left} = ${right} THEN NULL ELSE ${term} END`);
  }
}
