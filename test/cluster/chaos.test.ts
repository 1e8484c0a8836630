// Kills and freezes nodes under queries and writes. CHAOS_SEED and CHAOS_ROUNDS widen the search.
import { test } from 'vitest';
import { ROUNDS, runChaos, SEED, timeout } from './support/chaos.ts';
import { KILLS_AND_FREEZES, PLANNED_CHANGES } from './support/faults.ts';
import { folderStore, s3Store } from './support/stores.ts';

const faults = [...Array.from({ length: ROUNDS }, () => KILLS_AND_FREEZES).flat(), ...PLANNED_CHANGES];

test('on a folder, no fault gives a wrong answer, a hang, or a lost or doubled write', { timeout }, async () => {
  await runChaos({ seed: 2 * SEED, store: await folderStore(), faults });
});

test('on S3, no fault gives a wrong answer, a hang, or a lost or doubled write', { timeout }, async () => {
  await runChaos({ seed: 2 * SEED + 1, store: await s3Store(), faults });
});
