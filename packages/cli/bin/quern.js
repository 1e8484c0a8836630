#!/usr/bin/env node
// The `quern` command. Node 20 must be able to run this file and those beside it, so they are plain JavaScript.
import { fileURLToPath } from 'node:url';

const REQUIRED_MAJOR = 24;
const launcherPath = fileURLToPath(import.meta.url);

if (Number.parseInt(process.versions.node, 10) < REQUIRED_MAJOR) {
  const { relaunch } = await import('./relaunch.js');
  relaunch(launcherPath, REQUIRED_MAJOR);
} else {
  const { start } = await import('./start.js');
  await start(launcherPath);
}
