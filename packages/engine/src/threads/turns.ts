// Which of a thread's busy jobs runs next. The one that has run least goes first, so a short query doesn't wait for long
// ones, but every few turns go to the one that has waited longest, so none starves. Messages are read between turns.

const TURNS_PER_ROUND = 3;

interface Waiter {
  readonly servedMs: number;
  readonly resume: () => void;
}

export class Turns {
  /** Counts the messages that bring new work. The main thread writes it. */
  private readonly arrivals: Int32Array;
  private arrivalsSeen = 0;
  private readonly waiting: Waiter[] = [];
  private count = 0;

  constructor(arrivals: Int32Array) {
    this.arrivals = arrivals;
  }

  /** Whether work has arrived since the last turn began. */
  get isWanted(): boolean {
    return Atomics.load(this.arrivals, 0) !== this.arrivalsSeen;
  }

  next(servedMs: number): Promise<void> {
    return new Promise((resume) => {
      if (this.waiting.push({ servedMs, resume }) === 1) setImmediate(this.give);
    });
  }

  private readonly give = (): void => {
    const { waiting } = this;
    let chosen = 0;
    if (++this.count % TURNS_PER_ROUND !== 0) {
      for (const [index, { servedMs }] of waiting.entries()) if (servedMs < waiting[chosen].servedMs) chosen = index;
    }
    this.arrivalsSeen = Atomics.load(this.arrivals, 0);
    waiting.splice(chosen, 1)[0].resume();
    if (waiting.length > 0) setImmediate(this.give);
  };
}
