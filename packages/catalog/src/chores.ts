/** Work that only saves space or time. Its failure fails no statement, and a later run makes up for it. */
export class Chores {
  private readonly running = new Set<Promise<unknown>>();

  /** Never rejects. */
  start(work: Promise<unknown>): Promise<unknown> {
    const chore: Promise<unknown> = Promise.allSettled([work]).then(() => this.running.delete(chore));
    this.running.add(chore);
    return chore;
  }

  /** Gives a function that starts the work or, if that is under way, has it done once more afterwards. */
  repeatable(work: () => Promise<void>): () => Promise<unknown> {
    let latest: Promise<unknown> = Promise.resolve();
    let isWaiting = false;
    const run = () => {
      isWaiting = false;
      return work();
    };
    return () => {
      if (!isWaiting) latest = this.start(latest.then(run));
      isWaiting = true;
      return latest;
    };
  }

  async finish(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running);
  }
}
