// Builds what the package ships in place of the sources: the console, and in dist/ the bundle, its types and licences.
import { execFile } from 'node:child_process';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { bundle, DIST, LIBRARY_ENTRY, ROOT } from './build-bundle.ts';
import { buildConsole } from './build-console.ts';
import { licencesOf } from './build-licences.ts';

async function declareTypes(): Promise<void> {
  const compiler = join(ROOT, 'node_modules/typescript/bin/tsc');
  const flags = ['--ignoreConfig', '--declaration', '--emitDeclarationOnly', '--noCheck', '--module', 'nodenext'];
  await promisify(execFile)(process.execPath, [compiler, ...flags, '--outDir', DIST, LIBRARY_ENTRY]);
}

await rm(DIST, { recursive: true, force: true });
const [server, page] = await Promise.all([bundle(), buildConsole(), declareTypes()]);
await writeFile(join(DIST, 'THIRD-PARTY-LICENSES.txt'), await licencesOf([server, page]));
