// Reads the format of SQLite's sqllogictest: records with blank lines between them.

const ENGINE = 'mysql';

export interface Statement {
  readonly kind: 'statement';
  readonly line: number;
  readonly sql: string;
  readonly mustFail: boolean;
}

export interface Query {
  readonly kind: 'query';
  readonly line: number;
  readonly sql: string;
  /** A letter for each column: I for an integer, R for a real number, T for text. */
  readonly types: string;
  readonly order: string;
  /** One line for each value, or a single line with their number and hash. */
  readonly expected: readonly string[];
}

interface Line {
  readonly number: number;
  readonly text: string;
}

function blocksOf(script: string): Line[][] {
  const blocks: Line[][] = [[]];
  for (const [index, text] of script.split(/\r?\n/).entries()) {
    if (text.trim() === '') blocks.push([]);
    else if (!text.startsWith('#')) blocks[blocks.length - 1].push({ number: index + 1, text });
  }
  return blocks.filter((block) => block.length > 0);
}

/** The block without its `skipif` and `onlyif` lines, or nothing if they rule it out. */
function applicable(block: readonly Line[]): readonly Line[] {
  const [word, engine] = block[0]?.text.split(/\s+/) ?? [];
  if (word !== 'skipif' && word !== 'onlyif') return block;
  return (engine === ENGINE) === (word === 'onlyif') ? applicable(block.slice(1)) : [];
}

/** The records that are meant for MySQL. */
export function* recordsOf(script: string): Generator<Statement | Query> {
  for (const block of blocksOf(script)) {
    const [head, ...rest] = applicable(block);
    if (!head) continue;
    const [kind, argument, order = 'nosort'] = head.text.split(/\s+/);
    const body = rest.map(({ text }) => text);
    const end = body.includes('----') ? body.indexOf('----') : body.length;
    const common = { line: head.number, sql: body.slice(0, end).join('\n') };
    if (kind === 'halt') return;
    if (kind === 'statement') yield { kind, ...common, mustFail: argument === 'error' };
    else if (kind === 'query') yield { kind, ...common, types: argument, order, expected: body.slice(end + 1) };
    // Each expected result shows whether it is hashed, so the threshold is not needed.
    else if (kind !== 'hash-threshold') throw new Error(`Line ${head.number} starts no known record: ${head.text}`);
  }
}
