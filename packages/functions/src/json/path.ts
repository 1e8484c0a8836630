// MySQL's paths into JSON values, such as `$.a[1 to last]` and `$**.b`.
import { bytesOf, type Json, QuernError, quoted, sortedMembers } from '@quern/core';
import { JsonParser, JsonSyntaxError } from './parser.ts';

export interface ArrayIndex {
  readonly offset: number;
  /** Whether it counts back from the last element. */
  readonly fromEnd: boolean;
}

/** A leg that leads to at most one value. */
export type Step =
  { readonly kind: 'member'; readonly key: string } | { readonly kind: 'cell'; readonly index: ArrayIndex };

export type Leg =
  | Step
  | { readonly kind: 'range'; readonly first: ArrayIndex; readonly last: ArrayIndex }
  | { readonly kind: 'members' | 'cells' | 'descendants' };

export type Path = readonly Leg[];

export const isStep = (leg: Leg): leg is Step => leg.kind === 'member' || leg.kind === 'cell';

/** It may lie before the start or after the end. */
export const positionOf = ({ offset, fromEnd }: ArrayIndex, length: number): number =>
  fromEnd ? length - 1 - offset : offset;

const isIdentifier = (key: string): boolean => /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(bytesOf(key).toString());

const MAX_OFFSET = 2 ** 32 - 1;
/** Each leg may visit the whole document. */
const MAX_LEGS = 1000;

class PathParser {
  private readonly text: string;
  private position = 0;

  constructor(text: string) {
    this.text = text;
  }

  path(): Path {
    const legs: Leg[] = [];
    this.expect(/\$/y);
    while (this.take(/$/y) === undefined && legs.length <= MAX_LEGS) legs.push(this.leg());
    if (legs.length > MAX_LEGS) throw new QuernError('badJsonPath', `A JSON path has more than ${MAX_LEGS} legs`);
    if (legs.at(-1)?.kind === 'descendants') throw this.error();
    return legs;
  }

  private error(): QuernError {
    const where = `The error is around character position ${this.position}.`;
    return new QuernError('badJsonPath', `Invalid JSON path expression. ${where}`);
  }

  /** Skips space first. */
  private take(pattern: RegExp): string | undefined {
    while (/[\t-\r ]/.test(this.text.charAt(this.position))) this.position++;
    pattern.lastIndex = this.position;
    const match = pattern.exec(this.text)?.[0];
    this.position += match?.length ?? 0;
    return match;
  }

  private expect(pattern: RegExp): string {
    const match = this.take(pattern);
    if (match === undefined) throw this.error();
    return match;
  }

  private leg(): Leg {
    const mark = this.expect(/\.|\[|\*\*(?!\*)/y);
    if (mark === '**') return { kind: 'descendants' };
    if (mark === '.') return this.take(/\*/y) ? { kind: 'members' } : { kind: 'member', key: this.key() };
    const leg = this.cells();
    this.expect(/]/y);
    return leg;
  }

  private key(): string {
    if (this.text[this.position] !== '"') {
      const key = this.expect(/[^.[*\t-\r ]+/y);
      if (!isIdentifier(key)) throw this.error();
      return key;
    }
    const parser = new JsonParser(this.text, false, this.position);
    try {
      return parser.string();
    } catch (error) {
      throw error instanceof JsonSyntaxError ? this.error() : error;
    } finally {
      this.position = parser.position;
    }
  }

  private cells(): Leg {
    if (this.take(/\*/y)) return { kind: 'cells' };
    const first = this.index();
    if (!this.take(/(?<=\s)to\s/y)) return { kind: 'cell', index: first };
    const last = this.index();
    if (first.fromEnd === last.fromEnd && positionOf(first, 0) > positionOf(last, 0)) throw this.error();
    return { kind: 'range', first, last };
  }

  private index(): ArrayIndex {
    const fromEnd = this.take(/last/y) !== undefined;
    const offset = !fromEnd || this.take(/-/y) ? Number(this.expect(/\d+/y)) : 0;
    if (offset > MAX_OFFSET) throw this.error();
    return { offset, fromEnd };
  }
}

/** The text has one character for each byte. */
export const parsePath = (text: string): Path => new PathParser(text).path();

/** A value and where it is in its document. There is one object for each place, so that repeats can be told. */
export class Place {
  readonly value: Json;
  private readonly parent: Place | undefined;
  private readonly key: string | number;
  private visited: Map<string | number, Place> | undefined;

  constructor(value: Json, parent?: Place, key: string | number = '') {
    this.value = value;
    this.parent = parent;
    this.key = key;
  }

  path(): string {
    const { parent, key } = this;
    if (!parent) return '$';
    return parent.path() + (typeof key === 'number' ? `[${key}]` : `.${isIdentifier(key) ? key : quoted(key)}`);
  }

  /** The places that a path leads to, each once. */
  find(path: Path): Place[] {
    return path.reduce<Place[]>(
      (places, leg) =>
        leg.kind === 'descendants'
          ? withDescendants(places)
          : [...new Set(places.flatMap((place) => place.follow(leg)))],
      [this],
    );
  }

  children(): Place[] {
    const { value } = this;
    if (value instanceof Map) return sortedMembers(value).map(([key, child]) => this.child(key, child));
    return Array.isArray(value) ? value.map((child, index) => this.child(index, child)) : [];
  }

  private child(key: string | number, value: Json): Place {
    this.visited ??= new Map();
    const place = this.visited.get(key) ?? new Place(value, this, key);
    this.visited.set(key, place);
    return place;
  }

  private follow(leg: Leg): Place[] {
    const { value } = this;
    switch (leg.kind) {
      case 'member': {
        const member = value instanceof Map ? value.get(leg.key) : undefined;
        return member === undefined ? [] : [this.child(leg.key, member)];
      }
      case 'cell':
        return this.between(leg.index, leg.index);
      case 'range':
        return this.between(leg.first, leg.last);
      default:
        return Array.isArray(value) === (leg.kind === 'cells') ? this.children() : [];
    }
  }

  /** A value that is no array counts as an array of itself. */
  private between(first: ArrayIndex, last: ArrayIndex): Place[] {
    const { value } = this;
    const length = Array.isArray(value) ? value.length : 1;
    const [start, end] = [Math.max(positionOf(first, length), 0), Math.min(positionOf(last, length) + 1, length)];
    if (start >= end) return [];
    return Array.isArray(value)
      ? value.slice(start, end).map((child, index) => this.child(start + index, child))
      : [this];
  }
}

/** Each place comes before those inside it. */
export function withDescendants(places: readonly Place[]): Place[] {
  const found = new Set<Place>();
  const visit = (place: Place): void => {
    if (found.has(place)) return;
    found.add(place);
    for (const child of place.children()) visit(child);
  };
  for (const place of places) visit(place);
  return [...found];
}

/** The value that steps lead to. */
export function valueAt(document: Json, steps: readonly Step[]): Json | undefined {
  let value: Json | undefined = document;
  for (const step of steps) {
    if (value === undefined) break;
    if (step.kind === 'member') value = value instanceof Map ? value.get(step.key) : undefined;
    else if (Array.isArray(value)) value = value[positionOf(step.index, value.length)];
    else if (step.index.offset !== 0) value = undefined;
  }
  return value;
}
