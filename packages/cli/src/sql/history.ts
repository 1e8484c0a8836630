// What was typed, a line for each entry, in a file that only its owner can read.
import { type FileHandle, open } from 'node:fs/promises';
import { textToShow } from '@quern/sql';
import { reasonOf } from '../wording.ts';
import { tokensOf } from './statements.ts';

export const MAX_ENTRIES = 1000;
const OWNER_ONLY = 0o600;

function mayHoldPassword(text: string): boolean {
  const bytes = Buffer.from(text);
  return textToShow(bytes, bytes.length) !== text;
}

/** A comment that runs to the end of its line would swallow the lines after it. */
const joinedGap = (gap: string): string =>
  gap.replace(/(\/\*[\s\S]*?\*\/)|(?:--|#).*\n/g, (_all, block) => block ?? '\n').replace(/\s*\n\s*/g, ' ');

const joinedToken = (token: string): string =>
  token.replace(/\\[\s\S]|\n/g, (found) => (found.endsWith('\n') ? '\\n' : found));

/** The same statements, on one line. */
function oneLineOf(typed: string): string {
  const text = Buffer.from(typed);
  let line = '';
  let from = 0;
  for (const { start, end } of tokensOf(text)) {
    line += joinedGap(text.toString('utf8', from, start)) + joinedToken(text.toString('utf8', start, end));
    from = end;
  }
  return (line + joinedGap(text.toString('utf8', from))).trim();
}

export class History {
  /** The newest first. */
  readonly entries: string[] = [];
  private path: string | undefined;

  constructor(path: string) {
    this.path = path;
  }

  async load(): Promise<void> {
    await this.withFile(async (file) => {
      const lines = (await file.readFile('utf8')).split('\n').filter((line) => line !== '');
      const kept = lines.slice(-MAX_ENTRIES);
      this.entries.push(...kept.toReversed());
      if (lines.length < 2 * MAX_ENTRIES) return;
      await file.truncate();
      await file.appendFile(`${kept.join('\n')}\n`);
    });
  }

  /** What may hold a password can be recalled until the shell ends, and is not saved. */
  async add(typed: string): Promise<void> {
    const entry = oneLineOf(typed);
    if (entry === '' || entry === this.entries[0]) return;
    this.entries.unshift(entry);
    if (!mayHoldPassword(typed) && !mayHoldPassword(entry))
      await this.withFile((file) => file.appendFile(`${entry}\n`));
  }

  /** It only appends, so that shells can share a file. One that is not a plain file, as /dev/null, is left alone. */
  private async withFile(work: (file: FileHandle) => Promise<void>): Promise<void> {
    if (this.path === undefined) return;
    try {
      await using file = await open(this.path, 'a+', OWNER_ONLY);
      if (!(await file.stat()).isFile()) return;
      await file.chmod(OWNER_ONLY);
      await work(file);
    } catch (error) {
      console.error(`History is not saved in '${this.path}' (see --history-file): ${reasonOf(error)}`);
      this.path = undefined;
    }
  }
}
