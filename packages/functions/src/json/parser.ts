// Reads JSON text, with MySQL's rules for numbers and repeated keys, and its words for what is wrong.
import { type Json, JsonNumber, type JsonObject, MAX_JSON_DEPTH, tooDeep } from '@quern/core';

/** Callers add where the text came from. */
export class JsonSyntaxError extends Error {
  constructor(problem: string, position: number) {
    super(`"${problem}" at position ${position}`);
  }
}

const NUMBER = /-?(?:0|[1-9]\d*)(\.\d*)?([eE][+-]?\d*)?/y;
/** All but a quote, a backslash and the control characters. */
const PLAIN_CHARACTERS = /[ !#-[\]-\xff]*/y;
const WORDS = new Map<string, Json>([
  ['true', true],
  ['false', false],
  ['null', null],
]);
const ESCAPES = new Map(
  Object.entries({ '"': '"', '\\': '\\', '/': '/', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' }),
);

/** Any integer of fewer characters fits 64 bits, and none of more than 20 does. */
const SAFE_INTEGER_LENGTH = 19;
const MAX_INTEGER_LENGTH = 20;

const fits64Bits = (digits: string): boolean =>
  digits.length < SAFE_INTEGER_LENGTH ||
  (digits.length <= MAX_INTEGER_LENGTH && BigInt(digits) >= -(2n ** 63n) && BigInt(digits) < 2n ** 64n);

const isHighSurrogate = (unit: number): boolean => unit >= 0xd800 && unit < 0xdc00;

export class JsonParser {
  private readonly text: string;
  /** Whether the text is that of a JSON value, whose numbers may be decimals and are kept as they are. */
  private readonly isHeld: boolean;
  position: number;

  /** The text has one character for each byte. */
  constructor(text: string, isHeld: boolean, position = 0) {
    this.text = text;
    this.isHeld = isHeld;
    this.position = position;
  }

  document(): Json {
    if (this.peek() === undefined) throw this.error('The document is empty.');
    const value = this.value(0);
    if (this.peek() !== undefined) throw this.error('The document root must not be followed by other values.');
    return value;
  }

  /** From its opening quote. */
  string(): string {
    let result = '';
    for (this.position++; ; result += this.escape()) {
      PLAIN_CHARACTERS.lastIndex = this.position;
      PLAIN_CHARACTERS.test(this.text);
      result += this.text.slice(this.position, PLAIN_CHARACTERS.lastIndex);
      this.position = PLAIN_CHARACTERS.lastIndex;
      if (this.text[this.position] !== '\\') break;
    }
    if (this.position === this.text.length) throw this.error('Missing a closing quotation mark in string.');
    if (this.text[this.position] !== '"') throw this.error('Invalid encoding in string.');
    this.position++;
    return result;
  }

  private error(problem: string): JsonSyntaxError {
    return new JsonSyntaxError(problem, this.position);
  }

  /** Skips space. */
  private peek(): string | undefined {
    for (; ; this.position++) {
      const next = this.text[this.position];
      if (next !== ' ' && next !== '\n' && next !== '\t' && next !== '\r') return next;
    }
  }

  private accept(mark: string): boolean {
    const isNext = this.peek() === mark;
    if (isNext) this.position++;
    return isNext;
  }

  private value(depth: number): Json {
    const first = this.peek();
    if (first === '"') return this.string();
    if (first === '[' || first === '{') {
      if (depth === MAX_JSON_DEPTH) throw tooDeep();
      this.position++;
      return first === '[' ? this.array(depth + 1) : this.object(depth + 1);
    }
    if (first !== 't' && first !== 'f' && first !== 'n') return this.number();
    for (const [word, value] of WORDS) {
      if (!this.text.startsWith(word, this.position)) continue;
      this.position += word.length;
      return value;
    }
    throw this.error('Invalid value.');
  }

  private array(depth: number): Json[] {
    const elements: Json[] = [];
    if (this.accept(']')) return elements;
    do elements.push(this.value(depth));
    while (this.accept(','));
    if (!this.accept(']')) throw this.error("Missing a comma or ']' after an array element.");
    return elements;
  }

  /** The last of equal keys wins. */
  private object(depth: number): JsonObject {
    const members: JsonObject = new Map();
    if (this.accept('}')) return members;
    do {
      if (this.peek() !== '"') throw this.error('Missing a name for object member.');
      const key = this.string();
      if (!this.accept(':')) throw this.error('Missing a colon after a name of object member.');
      members.set(key, this.value(depth));
    } while (this.accept(','));
    if (!this.accept('}')) throw this.error("Missing a comma or '}' after an object member.");
    return members;
  }

  /** An integer that fits 64 bits is exact, and any other number is a double. */
  private number(): JsonNumber {
    NUMBER.lastIndex = this.position;
    const [text, fraction, exponent] = NUMBER.exec(this.text) ?? [];
    if (text === undefined) throw this.error('Invalid value.');
    const isExact = this.isHeld || (!fraction && !exponent && fits64Bits(text));
    if (!isExact && Math.abs(Number(text)) === Infinity) throw this.error('Number too big to be stored in double.');
    this.position += text.length;
    if (fraction === '.') throw this.error('Miss fraction part in number.');
    if (exponent && !/\d/.test(exponent)) throw this.error('Miss exponent in number.');
    return isExact ? new JsonNumber(text === '-0' ? '0' : text) : JsonNumber.ofDouble(Number(text));
  }

  private escape(): string {
    const simple = ESCAPES.get(this.text[this.position + 1]);
    if (simple !== undefined) {
      this.position += 2;
      return simple;
    }
    if (this.text[this.position + 1] !== 'u') throw this.error('Invalid escape character in string.');
    const units = [this.codeUnit()];
    if (isHighSurrogate(units[0]) && this.text.startsWith('\\u', this.position)) units.push(this.codeUnit());
    const character = String.fromCharCode(...units);
    if (!character.isWellFormed()) throw this.error('The surrogate pair in string is invalid.');
    return Buffer.from(character).toString('latin1');
  }

  private codeUnit(): number {
    const digits = this.text.slice(this.position + 2, this.position + 6);
    if (!/^[\da-f]{4}$/i.test(digits)) throw this.error('Incorrect hex digit after \\u escape in string.');
    this.position += 6;
    return Number.parseInt(digits, 16);
  }
}
