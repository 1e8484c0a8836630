// npm's `prepare`, in plain JavaScript since it may be run by Node 20 before anything is installed.
//
// To install from a git URL, npm runs `npm install` in a temporary clone, then this script once more, and packs the
// clone. With `--global` it passes that flag to the inner install too, which then installs no dependencies and puts a
// link to the clone where the package is about to be unpacked. This makes up for both.
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';

const isGlobalClone = process.env.npm_config_global === 'true' && basename(process.cwd()).startsWith('git-clone');

if (!isGlobalClone) {
  execSync('node scripts/build.ts', { stdio: 'inherit' });
} else if (!existsSync('node_modules')) {
  const env = { ...process.env, npm_config_global: 'false' };
  execSync('npm ci --include=dev --include=optional', { stdio: 'inherit', env });
} else {
  const target = join(execSync('npm root --global', { encoding: 'utf8' }).trim(), 'quern');
  if (existsSync(target) && realpathSync(target) === process.cwd()) {
    unlinkSync(target);
    mkdirSync(target);
  }
}
