// npm's `prepare`, in plain JavaScript since it may be run by Node 20 before anything is installed.
//
// To install from a git URL, npm runs `npm install` in a temporary clone, then this script once more, and packs the
// clone. With `--global` it passes that flag to the inner install too, which then installs no dependencies, and puts a
// link to the clone in place of the folder where it has unpacked the package's dependencies. This makes up for both.
import { execSync } from 'node:child_process';
import { cpSync, existsSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';

const isGlobalClone = process.env.npm_config_global === 'true' && basename(process.cwd()).startsWith('git-clone');
const locally = { stdio: 'inherit', env: { ...process.env, npm_config_global: 'false' } };

function replaceLink() {
  const target = join(execSync('npm root --global', { encoding: 'utf8' }).trim(), 'quern');
  if (!existsSync(target) || realpathSync(target) !== process.cwd()) return;
  unlinkSync(target);
  execSync('npm prune --omit=dev --ignore-scripts', locally);
  const filter = (path) => basename(path) !== '@quern';
  cpSync('node_modules', join(target, 'node_modules'), { recursive: true, verbatimSymlinks: true, filter });
}

if (!isGlobalClone) execSync('node scripts/build.ts', locally);
else if (!existsSync('dist')) execSync('npm ci --include=dev --include=optional', locally);
else replaceLink();
