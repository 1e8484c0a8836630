// `npm run bench:writes`: loads, small inserts, changes and exports, on Quern and DuckDB, and the memory of a load.
import { benchCommand, type CommonFlags, namesAmong, runCommand } from './command.ts';
import { openWorkspace } from './workspace.ts';
import { changes } from './writes/changes.ts';
import { Contest } from './writes/contest.ts';
import { exports } from './writes/exports.ts';
import { inserts } from './writes/inserts.ts';
import { loads } from './writes/loads.ts';
import { memory } from './writes/memory.ts';

const DEFAULT_ROWS = 10_000_000;
const PARTS = { loads, inserts, changes, exports, memory };

interface Flags extends CommonFlags {
  readonly parts?: readonly string[];
}

async function benchmark({ cache, workers, rows = DEFAULT_ROWS, parts }: Flags): Promise<boolean> {
  const workspace = openWorkspace(cache);
  let allRight = true;
  for (const [name, part] of Object.entries(PARTS)) {
    if (parts && !parts.includes(name)) continue;
    await using contest = new Contest(workspace, name, workers);
    await part(contest, rows);
    allRight &&= contest.allRight;
  }
  return allRight;
}

const command = benchCommand('bench:writes', `${DEFAULT_ROWS} for changes, and a fifth of that for files`)
  .description('Loads, changes and exports rows on Quern and DuckDB, and checks that both end up with the same.')
  .option('--parts <names>', `some of ${Object.keys(PARTS).join(', ')}`, namesAmong(Object.keys(PARTS)));
await runCommand(command, benchmark);
