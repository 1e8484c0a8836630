// `quern sql` at a terminal.
import { createInterface, type Interface } from 'node:readline/promises';
import { printable, printableLines } from '../printable.ts';
import { complete } from './completion.ts';
import { OUTPUT_FORMATS, type OutputFormat } from './flags.ts';
import { type History, MAX_ENTRIES } from './history.ts';
import { messageOf, printAnswer } from './printing.ts';
import type { Session } from './session.ts';
import { type Statement, StatementSplitter } from './statements.ts';

const HELP = `End a statement with ; or with \\G, which shows a line for each column.

  Tab            complete a keyword, function, database, table or column; twice to list them
  Up, Down       earlier statements that start with what is typed
  Ctrl-C         cancel the running statement, or clear what is typed
  Ctrl-D, \\q     quit
  \\format NAME   ${OUTPUT_FORMATS.join(', ')}

SHOW DATABASES; USE name; SHOW TABLES; and DESCRIBE name; show what there is.
`;
const AFTER_LOSS = 'Any open transaction, variables and temporary tables are gone. The next statement reconnects.';
const COMMAND = /^(?:\\(\S*?)|(help|quit|exit))(?:\s+(\S+?))?\s*;?$/i;

const complain = (error: Error): void => console.error(`${printableLines(messageOf(error))}\n`);

export class Shell {
  private readonly session: Session;
  private readonly history: History;
  private readonly screen = process.stdout.isTTY ? process.stdout : process.stderr;
  private readonly editor: Interface;
  private format: OutputFormat;
  private splitter = new StatementSplitter();
  /** The lines of the statement that is being typed. */
  private typed = '';
  /** Lines that were pasted, or typed while a statement ran. */
  private waiting: string[] = [];
  private wake = (): void => {};
  private isClosed = false;
  /** The editor's own list, which would otherwise get each line of a statement apart. */
  private recalled: string[];
  private running: { readonly stop: AbortController; cancelled?: Promise<void> } | undefined;

  constructor(session: Session, history: History, format: OutputFormat) {
    this.session = session;
    this.history = history;
    this.format = format;
    this.recalled = [...history.entries];
    this.editor = createInterface({
      input: process.stdin,
      output: this.screen,
      history: this.recalled,
      historySize: MAX_ENTRIES,
      completer: (before: string) => complete(session, this.typed + before, this.typed + this.editor.line),
    })
      .on('line', (line) => {
        this.waiting.push(line);
        this.wake();
      })
      .on('close', () => {
        this.isClosed = true;
        this.wake();
      })
      .on('history', (recalled) => {
        this.recalled = recalled;
        this.resetRecalled();
      })
      .on('SIGINT', () => this.interrupt())
      .on('SIGCONT', () => this.prompt());
    session.onLost = (error) => {
      console.error(`\n${printable(error.message)}. ${AFTER_LOSS}`);
      this.waiting = [];
      this.prompt();
    };
  }

  async run(): Promise<void> {
    for (let line = await this.nextLine(); line !== undefined; line = await this.nextLine()) {
      const command = this.splitter.isEmpty ? COMMAND.exec(line.trim()) : null;
      if (command) this.obey((command[1] ?? command[2]).toLowerCase(), command[3]);
      else await this.take(line);
    }
  }

  private async nextLine(): Promise<string | undefined> {
    if (this.waiting.length === 0 && !this.isClosed) {
      this.prompt();
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
      if (this.waiting.length === 0) this.screen.write('\n');
    }
    return this.waiting.shift();
  }

  private prompt(): void {
    if (this.isClosed) return;
    const { database } = this.session;
    const name = database === undefined ? 'quern' : `quern:${printable(database)}`;
    this.editor.setPrompt(`${this.splitter.isEmpty ? name : '-'.padStart(name.length)}> `);
    this.editor.prompt(true);
  }

  private resetRecalled(): void {
    this.recalled.splice(0, this.recalled.length, ...this.history.entries.slice(0, MAX_ENTRIES));
  }

  private obey(command: string, argument = ''): void {
    if (['q', 'quit', 'exit'].includes(command)) {
      this.waiting = [];
      this.editor.close();
    } else if (['f', 'format'].includes(command)) {
      const format = OUTPUT_FORMATS.find((name) => name === argument.toLowerCase());
      if (format) this.format = format;
      else console.error(`The format is ${this.format}. Choose one of ${OUTPUT_FORMATS.join(', ')}.\n`);
    } else if (['?', 'h', 'help'].includes(command)) console.log(HELP);
    else console.error(`There is no command \\${printable(command)}. Type help for those that there are.\n`);
  }

  private async take(line: string): Promise<void> {
    const typed = `${this.typed}${line}\n`;
    const statements = [...this.splitter.add(Buffer.from(`${line}\n`))];
    this.typed = this.splitter.isEmpty ? '' : typed;
    const stop = new AbortController();
    this.running = { stop };
    if (this.splitter.isEmpty) await this.history.add(typed);
    this.resetRecalled();
    for (const statement of statements) if (!stop.signal.aborted) await this.execute(statement, stop);
    // A late KILL must not meet the next statement.
    await this.running.cancelled;
    this.running = undefined;
  }

  /** A statement that met a broken connection is never sent again, since it may have been carried out. */
  private async execute({ text, isVertical }: Statement, stop: AbortController): Promise<void> {
    const { session } = this;
    try {
      if (!session.isConnected) await session.reconnect().then(() => console.error('Reconnected.'));
    } catch (error) {
      this.forgetInput();
      stop.abort();
      return complain(error as Error);
    }
    const format = isVertical ? 'vertical' : this.format;
    await printAnswer(session, text, { format, isInteractive: true, signal: stop.signal }).catch((error: Error) => {
      if (session.isConnected) return complain(error);
      console.error(`${printable(error.message)}. The statement may have been carried out. ${AFTER_LOSS}\n`);
      this.forgetInput();
      stop.abort();
    });
  }

  private forgetInput(): void {
    this.splitter = new StatementSplitter();
    this.typed = '';
    this.waiting = [];
  }

  private interrupt(): void {
    const { editor, running, session } = this;
    this.forgetInput();
    if (editor.line !== '') {
      editor.write(null, { ctrl: true, name: 'e' });
      editor.write(null, { ctrl: true, name: 'u' });
    }
    this.screen.write('^C\n');
    if (!running) this.prompt();
    // The server has not answered the first Ctrl-C.
    else if (running.stop.signal.aborted) session.close();
    else {
      running.stop.abort(new Error('Cancelled'));
      running.cancelled = session.cancel().catch(complain);
    }
  }
}
