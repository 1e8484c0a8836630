import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

/** Tests start many servers, each of which would otherwise strip the types from every source file again. */
const env = { NODE_COMPILE_CACHE: join(import.meta.dirname, 'node_modules', '.cache', 'compiled') };
const shared = { testTimeout: 60_000, hookTimeout: 60_000, env };
const NEEDS_MARIADB = '**/*.mariadb.test.ts';
/** These wait for restarts, retention and compaction. */
const STORED_DATA = 'test/{backup,full-disk,kills,random-changes,retention}.test.ts';
/** These restart, signal and cut off nodes, and hold them to time limits, so they run one file at a time. */
const CLUSTER = 'test/cluster/**/*.test.ts';
/** These drive other people's programs, most of which come from Debian. */
const CLIENTS = 'test/clients/**/*.test.ts';
/** These need Chromium. */
const CONSOLE = 'test/console/**/*.test.ts';
/** These pack Quern and install it, and so need the npm registry. */
const PACKAGE = 'test/package/**/*.test.ts';

export default defineConfig({
  test: {
    // A test spends much of its time waiting for its servers.
    maxWorkers: '100%',
    projects: [
      {
        test: {
          ...shared,
          name: 'default',
          exclude: [NEEDS_MARIADB, STORED_DATA, CLUSTER, CLIENTS, CONSOLE, PACKAGE, '**/node_modules/**'],
        },
      },
      { test: { ...shared, name: 'stored', include: [STORED_DATA] } },
      { test: { ...shared, name: 'cluster', include: [CLUSTER] } },
      { test: { ...shared, name: 'clients', include: [CLIENTS], testTimeout: 180_000, hookTimeout: 180_000 } },
      { test: { ...shared, name: 'console', include: [CONSOLE], testTimeout: 120_000 } },
      { test: { name: 'package', include: [PACKAGE], testTimeout: 300_000, hookTimeout: 600_000 } },
      { test: { ...shared, name: 'mariadb', include: [NEEDS_MARIADB] } },
    ],
  },
});
