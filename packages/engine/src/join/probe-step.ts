import type { JoinOperator } from '@quern/core';
import type { Place } from '../pipeline/pipeline.ts';
import type { Step, StepContext } from '../pipeline/step.ts';
import { InPlaceProbe } from './in-place-probe.ts';
import { PairingProbe } from './pairing-probe.ts';
import { staysInPlace, type Turn } from './probe.ts';
import type { JoinTable } from './table.ts';

export const probeStep = (
  context: StepContext,
  join: JoinOperator,
  table: JoinTable,
  place: Place,
  turn?: Turn,
): Step =>
  !turn && staysInPlace(join, table)
    ? new InPlaceProbe(context, join, table, place)
    : new PairingProbe(context, join, table, place, turn);
