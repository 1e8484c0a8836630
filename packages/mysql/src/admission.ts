// Which connections the server keeps. Strangers, which have not logged in, never take the place of a user.
import { QuernError } from '@quern/core';

export interface Visitor {
  readonly host: string;
  /** Ends the connection at once. */
  turnAway(error: QuernError): void;
}

export class Admission {
  private readonly limit: number;
  private readonly users = new Set<Visitor>();
  /** Each host's, from the oldest. */
  private readonly strangers = new Map<string, Set<Visitor>>();
  private strangerCount = 0;

  constructor(limit: number) {
    this.limit = limit;
  }

  /** When there are too many strangers, the host that has the most loses its oldest. */
  arrive(visitor: Visitor): void {
    if (this.strangerCount >= this.limit) {
      const [oldest] = this.strangers.values().reduce((most, next) => (next.size > most.size ? next : most));
      this.leave(oldest);
      oldest.turnAway(this.tooMany());
    }
    this.strangers.set(visitor.host, (this.strangers.get(visitor.host) ?? new Set()).add(visitor));
    this.strangerCount++;
  }

  /** The last place is kept for an administrator. */
  requirePlace(isAdministrator: boolean): void {
    if (this.users.size >= this.limit + Number(isAdministrator)) throw this.tooMany();
  }

  admit(visitor: Visitor, isAdministrator: boolean): void {
    // One that changes its user must be entitled to the place that it has.
    this.users.delete(visitor);
    this.requirePlace(isAdministrator);
    this.leave(visitor);
    this.users.add(visitor);
  }

  leave(visitor: Visitor): void {
    this.users.delete(visitor);
    const ofHost = this.strangers.get(visitor.host);
    if (ofHost?.delete(visitor)) this.strangerCount--;
    if (ofHost?.size === 0) this.strangers.delete(visitor.host);
  }

  private tooMany(): QuernError {
    return new QuernError('tooManyConnections', `Too many connections: the limit is ${this.limit}`);
  }
}
