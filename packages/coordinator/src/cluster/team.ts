// Which workers run queries together. Any two of them may exchange rows, so all must reach each other.

interface Candidate {
  readonly id: string;
  /** The ids of the workers that it has lost touch with. */
  readonly unreachable: readonly string[];
}

/** Being complained of counts for more than complaining, since a dead worker complains of nobody. */
function blameOf(worker: Candidate, team: readonly Candidate[]): number {
  const accusers = team.filter(({ unreachable }) => unreachable.includes(worker.id));
  const accused = team.filter(({ id }) => worker.unreachable.includes(id));
  return 2 * accusers.length + accused.length;
}

/** Leaves out the worker with the most broken links, or else the last of them, until none is broken. */
export function teamOf<Worker extends Candidate>(workers: readonly Worker[]): readonly Worker[] {
  const blames = workers.map((worker) => blameOf(worker, workers));
  const worst = Math.max(0, ...blames);
  return worst === 0 ? workers : teamOf(workers.toSpliced(blames.lastIndexOf(worst), 1));
}
