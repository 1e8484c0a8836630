import { QuernError } from '@quern/core';
import { Quota } from '@quern/mysql';

export const MAX_PREPARED_STATEMENTS = 16_382;
const MAX_BYTES = 256 * 1024 * 1024;

/** What the prepared statements of all sessions may hold. */
export class PreparedQuota {
  private readonly statements = new Quota(MAX_PREPARED_STATEMENTS, () => {
    const message = `Can't create more than max_prepared_stmt_count statements (current value: ${MAX_PREPARED_STATEMENTS})`;
    return new QuernError('tooManyPrepared', message);
  });
  private readonly memory = new Quota(MAX_BYTES, () => {
    const message = `Prepared statements can't take more than ${MAX_BYTES} bytes in all. Close some, or send this as a query`;
    return new QuernError('tooManyPrepared', message);
  });

  get count(): number {
    return this.statements.used;
  }

  /** Gives the function that frees the place. */
  take(bytes: number): () => void {
    this.statements.take(1);
    try {
      this.memory.take(bytes);
    } catch (error) {
      this.statements.giveBack(1);
      throw error;
    }
    return () => {
      this.statements.giveBack(1);
      this.memory.giveBack(bytes);
    };
  }
}
