// What became of one statement.
import { useEffect, useState } from 'preact/hooks';
import { Chart } from '../chart/chart.tsx';
import { Grid } from '../grid/grid.tsx';
import { Choice, Failure, Icon, IconButton, Notice } from '../parts.tsx';
import { Profile } from '../profile/profile.tsx';
import type { Answer, Result, Summary } from '../server/answer.ts';
import type { Server } from '../server/server.ts';
import { counted, duration } from '../units.ts';
import { DownloadDialog } from './download.tsx';
import type { Run } from './use-runs.ts';
import { WholeProfile } from './whole-profile.tsx';

const PANES = ['Rows', 'Chart', 'Profile'] as const;
const TICK_MS = 100;

export type Pane = (typeof PANES)[number];

interface RunProps {
  readonly server: Server;
  readonly run: Run;
  readonly pane: Pane;
  readonly onPane: (pane: Pane) => void;
}

interface ResultProps extends RunProps {
  readonly answer: Answer;
  readonly result: Result;
}

function Running({ startMs, rowCount }: { startMs: number; rowCount: number }) {
  const [nowMs, setNowMs] = useState(startMs);
  useEffect(() => {
    const timer = setInterval(() => setNowMs(performance.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return (
    <Notice title="Running">
      <progress aria-label="Running" />
      <span class="number">
        {((nowMs - startMs) / 1000).toFixed(1)} s{rowCount > 0 && `, ${counted(rowCount, 'row')} so far`}
      </span>
    </Notice>
  );
}

export function Warnings({ warnings = [] }: Summary) {
  if (warnings.length === 0) return null;
  return (
    <details class="warnings">
      <summary>{counted(warnings.length, 'warning')}</summary>
      {warnings.map(({ level, code, message }) => (
        <p>
          {level} {code}: {message}
        </p>
      ))}
    </details>
  );
}

function PaneOf({ server, run, pane, result, answer }: ResultProps) {
  if (pane === 'Rows') return <Grid result={result} />;
  if (pane === 'Chart') return <Chart result={result} />;
  if (result.isCut) return <WholeProfile server={server} run={run} />;
  if (answer.profile) return <Profile profile={answer.profile} elapsedMs={answer.elapsed_ms} />;
  return (
    <Notice title="No profile">
      A SELECT has one if it runs on the workers, and you may see the definitions of its views.
    </Notice>
  );
}

function ResultView(props: ResultProps) {
  const { server, run, pane, onPane, answer, result } = props;
  const [isDownloading, setDownloading] = useState(false);
  const [isExpanded, setExpanded] = useState(false);
  return (
    <>
      <div class={isExpanded ? 'toolbar expanded' : 'toolbar'}>
        <Choice label="Show the result as" names={PANES} chosen={pane} onChoose={onPane} />
        <output class="muted grow">
          {result.isCut && 'The first '}
          {counted(result.rows.length, 'row')}
          {answer.elapsed_ms !== undefined && ` in ${duration(answer.elapsed_ms)}`}
          {result.isCut && '. A download has them all'}
        </output>
        <button type="button" onClick={() => setDownloading(true)}>
          <Icon name="download" />
          Download
        </button>
        <IconButton
          icon={isExpanded ? 'shrink' : 'expand'}
          label={isExpanded ? 'Show the editor' : 'Fill the page'}
          onClick={() => setExpanded(!isExpanded)}
        />
      </div>
      <Warnings {...answer} />
      <PaneOf {...props} />
      {isDownloading && <DownloadDialog server={server} run={run} onClose={() => setDownloading(false)} />}
    </>
  );
}

export function RunView(props: RunProps) {
  const { outcome, startMs } = props.run;
  switch (outcome.kind) {
    case 'running':
      return <Running startMs={startMs} rowCount={outcome.rowCount} />;
    case 'cancelled':
      return <Notice title="Cancelled">A write that was already committing has still finished.</Notice>;
    case 'failed':
      return <Failure error={outcome.error} />;
    case 'answered': {
      const { answer } = outcome;
      if (answer.result) return <ResultView {...props} answer={answer} result={answer.result} />;
      return (
        <>
          <Warnings {...answer} />
          <Notice title="Done">
            <output>
              {counted(answer.affected_rows ?? 0, 'row')} affected in {duration(answer.elapsed_ms ?? 0)}
            </output>
            {answer.info}
          </Notice>
        </>
      );
    }
  }
}
