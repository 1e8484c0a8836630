import type { QueryProfile } from '@quern/core';
import { useEffect, useState } from 'preact/hooks';
import { asError, Failure, Notice } from '../parts.tsx';
import { Profile } from '../profile/profile.tsx';
import type { Server } from '../server/server.ts';
import type { Run } from './use-runs.ts';

/** A query whose result was cut never ended, so its profile takes another run, which drops the rows. */
export function WholeProfile({ server, run }: { server: Server; run: Run }) {
  const [isWanted, setWanted] = useState(false);
  const [outcome, setOutcome] = useState<QueryProfile | Error>();
  useEffect(() => {
    if (!isWanted) return undefined;
    const controller = new AbortController();
    const sql = `EXPLAIN ANALYZE FORMAT=JSON ${run.statement.sql}`;
    server.rows<{ EXPLAIN: string }>(sql, run.database, controller.signal).then(
      ([row]) => setOutcome(JSON.parse(row.EXPLAIN)),
      (thrown) => controller.signal.aborted || setOutcome(asError(thrown)),
    );
    return () => controller.abort();
  }, [isWanted]);

  if (outcome) return outcome instanceof Error ? <Failure error={outcome} /> : <Profile profile={outcome} />;
  return (
    <Notice title="The query was stopped before its end">
      {isWanted ? <progress aria-label="Running" /> : 'It has more rows than the page holds.'}
      <button type="button" onClick={() => setWanted(!isWanted)}>
        {isWanted ? 'Stop' : 'Run it whole, for its profile'}
      </button>
    </Notice>
  );
}
