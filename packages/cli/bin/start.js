// Loads the command line: from the sources in a checkout, and from the bundle in the package.
import { existsSync } from 'node:fs';
import { enableCompileCache, flushCompileCache } from 'node:module';
import { join } from 'node:path';

const SOURCES = new URL('../src/index.ts', import.meta.url);
const BUNDLE = new URL('../../../dist/cli.js', import.meta.url);
const FLUSH_MS = 3000;

/** In the user's own folder. Node's default is in /tmp, where another user could leave code for this one to run. */
function useCompileCache() {
  const { HOME, LOCALAPPDATA, NODE_COMPILE_CACHE, XDG_CACHE_HOME } = process.env;
  const caches = XDG_CACHE_HOME || LOCALAPPDATA || (HOME && join(HOME, '.cache'));
  if (NODE_COMPILE_CACHE || !caches) return;
  // Threads take the folder from the variable.
  process.env.NODE_COMPILE_CACHE = join(caches, 'quern');
  enableCompileCache(process.env.NODE_COMPILE_CACHE);
  // Node writes the cache on exit, which a server that is killed never reaches.
  setTimeout(flushCompileCache, FLUSH_MS).unref();
}

export async function start(launcherPath) {
  useCompileCache();
  const { main } = await import(existsSync(SOURCES) ? SOURCES : BUNDLE);
  await main(launcherPath);
}
