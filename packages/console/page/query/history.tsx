// What the browser remembers of an account's work. Text that may hold a password is never stored.
import { useState } from 'preact/hooks';
import { Dialog, Notice } from '../parts.tsx';

const MAX_ENTRIES = 100;
const MAX_LENGTH = 10_000;
const SIGN_OF_SECRET = /identified|password|secret/i;

interface Entry {
  readonly sql: string;
  readonly atMs: number;
}

const isStorable = (sql: string): boolean => sql.length <= MAX_LENGTH && !SIGN_OF_SECRET.test(sql);

export class Memory {
  private readonly prefix: string;

  constructor(user: string) {
    this.prefix = `quern.${user}.`;
  }

  get history(): Entry[] {
    return JSON.parse(localStorage.getItem(`${this.prefix}history`) ?? '[]');
  }

  remember(sql: string): void {
    if (!isStorable(sql)) return;
    const entries = [{ sql, atMs: Date.now() }, ...this.history.filter((entry) => entry.sql !== sql)];
    localStorage.setItem(`${this.prefix}history`, JSON.stringify(entries.slice(0, MAX_ENTRIES)));
  }

  forget(): void {
    localStorage.removeItem(`${this.prefix}history`);
  }

  /** The editor's text, for as long as the tab lives. */
  get draft(): string {
    return sessionStorage.getItem(`${this.prefix}draft`) ?? '';
  }

  set draft(sql: string) {
    sessionStorage.setItem(`${this.prefix}draft`, isStorable(sql) ? sql : '');
  }

  get database(): string | undefined {
    return localStorage.getItem(`${this.prefix}database`) ?? undefined;
  }

  set database(name: string) {
    localStorage.setItem(`${this.prefix}database`, name);
  }
}

export function HistoryDialog(props: { memory: Memory; onChoose: (sql: string) => void; onClose: () => void }) {
  const [entries, setEntries] = useState(() => props.memory.history);
  const [filter, setFilter] = useState('');
  const shown = entries.filter(({ sql }) => sql.toLowerCase().includes(filter.toLowerCase()));
  const forget = (): void => {
    props.memory.forget();
    setEntries([]);
  };
  return (
    <Dialog title="History" onClose={props.onClose}>
      <div class="row">
        <input
          type="search"
          class="grow"
          placeholder="Search"
          aria-label="Search the history"
          autofocus
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
        <button type="button" onClick={forget} disabled={entries.length === 0}>
          Clear
        </button>
      </div>
      {shown.length === 0 && <Notice title={entries.length === 0 ? 'Nothing has been run yet' : 'Nothing matches'} />}
      <ul class="history">
        {shown.map(({ sql, atMs }) => (
          <li>
            <button type="button" class="quiet" onClick={() => props.onChoose(sql)}>
              <code>{sql}</code>
              <small>{new Date(atMs).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' })}</small>
            </button>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
