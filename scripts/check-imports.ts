// Fails unless packages import each other only by their entry, and only downward in this list.
import { globSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

const LAYERS = [
  'cli',
  'coordinator',
  'console',
  'worker',
  'mysql',
  'rpc',
  'planner',
  'engine',
  'functions',
  'catalog',
  'storage',
  'formats',
  'sql',
  'wasm',
  'core',
];

const packagesDir = join(import.meta.dirname, '../packages');
const packageOf = (path: string): string => path.split(/[\\/]/)[0];

function faultOf(file: string, specifier: string): string | undefined {
  const own = packageOf(file);
  if (!LAYERS.includes(own)) return 'its package is not in the list of layers';
  if (specifier.startsWith('.')) {
    const target = join(dirname(file), specifier);
    const allowed = packageOf(target) === own || target === join('..', 'package.json');
    return allowed ? undefined : 'a relative import leaves its package';
  }
  if (!specifier.startsWith('@quern/')) return undefined;
  const layer = LAYERS.indexOf(specifier.slice('@quern/'.length));
  return layer > LAYERS.indexOf(own) ? undefined : 'it is not the entry of a lower package';
}

for (const file of globSync('*/src/**/*.ts', { cwd: packagesDir })) {
  const path = join(packagesDir, file);
  for (const [, specifier] of readFileSync(path, 'utf8').matchAll(/\b(?:from|import) ?\(?'([^'\s]+)'/g)) {
    const fault = faultOf(file, specifier);
    if (!fault) continue;
    console.error(`${relative('.', path)} imports ${specifier}: ${fault}`);
    process.exitCode = 1;
  }
}
