// Loaded into a server with --import. It makes SHA2(text, 512) misbehave on an engine thread, as the text's first word says.
import crypto from 'node:crypto';
import { existsSync, writeSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { isMainThread } from 'node:worker_threads';

/** A module whose start function is `unreachable`. */
const TRAPPING_MODULE = Buffer.from('0061736d01000000010401600000030201000801000a05010300000b', 'hex');
const DAWDLE_MS = 40;
const neverSet = new Int32Array(new SharedArrayBuffer(4));

const MISDEEDS: Record<string, () => unknown> = {
  trap: () => new WebAssembly.Instance(new WebAssembly.Module(TRAPPING_MODULE), {}),
  exit: () => process.exit(),
  kill: () => process.kill(process.pid, 'SIGKILL'),
  hoard() {
    for (const hoard = []; ; ) hoard.push(new Array(10_000).fill(0.5));
  },
  /** Lets a query last, without using the processor, until the test removes a file. */
  dawdle() {
    if (!existsSync(process.env.BRAKE_PATH ?? '')) return;
    writeSync(2, 'dawdling\n');
    Atomics.wait(neverSet, 0, 0, DAWDLE_MS);
  },
};

if (!isMainThread) {
  crypto.hash = new Proxy(crypto.hash, {
    apply(hash, _, values) {
      MISDEEDS[Buffer.from(values[1]).toString().split(' ')[0]]?.();
      return Reflect.apply(hash, undefined, values);
    },
  });
  syncBuiltinESMExports();
}
