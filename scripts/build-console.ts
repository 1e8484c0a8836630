// Bundles the web console, with its libraries, into files that need no network.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PAGE_FOLDER } from '@quern/console';
import { build, type Metafile } from 'esbuild';

const SOURCES = join(import.meta.dirname, '../packages/console/page');

export async function buildConsole(folder = fileURLToPath(PAGE_FOLDER)): Promise<Metafile> {
  const entries = { console: 'main.tsx', index: 'index.html', icon: 'icon.svg' };
  const { metafile } = await build({
    entryPoints: [...Object.entries(entries), ['console', 'styles/index.css']].map(([out, source]) => ({
      in: join(SOURCES, source),
      out,
    })),
    outdir: folder,
    loader: { '.html': 'copy', '.svg': 'copy' },
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2023',
    metafile: true,
  });
  return metafile;
}

if (import.meta.main) await buildConsole();
