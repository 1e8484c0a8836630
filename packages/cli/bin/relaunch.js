// On an older Node, Quern runs on the copy of Node that npm installed with the package.
import { fork } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { constants } from 'node:os';
import { join } from 'node:path';

export function relaunch(launcherPath, requiredMajor) {
  const binary = join('node', 'bin', process.platform === 'win32' ? 'node.exe' : 'node');
  const folders = createRequire(import.meta.url).resolve.paths('node');
  const execPath = folders.map((folder) => join(folder, binary)).find(existsSync);
  // The second condition keeps another, older `node` package from being launched for ever.
  if (!execPath || execPath === process.execPath) {
    console.error(`quern: This is Node ${process.versions.node}, and Quern needs ${requiredMajor} or newer.`);
    console.error('Upgrade Node, or install Quern again with optional dependencies and install scripts allowed.');
    process.exit(1);
  }
  // The child ends when the IPC channel of `fork` closes, as it does however this process dies.
  const child = fork(launcherPath, process.argv.slice(2), { execPath });
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill(signal));
  child.on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
  // A program that has started this process hears from the server through it, and takes both along when it dies.
  if (!process.send) return;
  const die = () => process.kill(process.pid, 'SIGKILL');
  if (!process.connected) die();
  process.on('disconnect', die);
  child.on('message', (message) => process.send(message));
}
