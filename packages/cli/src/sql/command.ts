// `quern sql`: a shell at a terminal, and otherwise a script's runner.
import { constants, homedir } from 'node:os';
import { join } from 'node:path';
import { formatAddress } from '@quern/core';
import { logIn } from '../connection.ts';
import { USUAL_DATABASE } from '../connection-flags.ts';
import type { OutputFormat, SqlFlags } from './flags.ts';
import { History } from './history.ts';
import { messageOf, printAnswer } from './printing.ts';
import { Session } from './session.ts';
import { Shell } from './shell.ts';
import { statementsOf } from './statements.ts';

/** What a shell reports of a program that SIGPIPE has ended. */
const BROKEN_PIPE_EXIT_CODE = 128 + constants.signals.SIGPIPE;

async function runScript(session: Session, script: string | undefined, format: OutputFormat): Promise<void> {
  const chunks = script === undefined ? process.stdin : [Buffer.from(script)];
  for await (const { text, line, isVertical } of statementsOf(chunks)) {
    await printAnswer(session, text, { format: isVertical ? 'vertical' : format }).catch((cause: Error) => {
      const place = script === undefined || script.includes('\n') ? `line ${line}: ` : '';
      throw new Error(place + messageOf(cause), { cause });
    });
  }
}

async function runShell(session: Session, flags: SqlFlags, format: OutputFormat): Promise<void> {
  console.error(`Connected to ${formatAddress(flags)} as ${flags.user}. Type help for help, and Ctrl-D to quit.\n`);
  const history = new History(flags.historyFile ?? join(homedir(), '.quern_history'));
  await history.load();
  await new Shell(session, history, format).run();
}

export async function runSql(script: string | undefined, flags: SqlFlags): Promise<void> {
  const { database, format = process.stdout.isTTY ? 'table' : 'csv' } = flags;
  // The server stops the statement of a client that has gone.
  process.stdout.on('error', () => process.exit(BROKEN_PIPE_EXIT_CODE));
  const { connection, login } = await logIn(flags);
  const session = new Session(connection, login);
  try {
    await session.use(database ?? USUAL_DATABASE).catch((cause: Error) => {
      if (database !== undefined) throw new Error(`${cause.message} (see --database)`, { cause });
    });
    if (script === undefined && process.stdin.isTTY) await runShell(session, flags, format);
    else await runScript(session, script, format);
  } finally {
    session.close();
  }
}
