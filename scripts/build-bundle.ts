// Bundles the sources with their libraries, since Node takes far longer over a thousand modules than over a few.
// Only package.json's `dependencies`, which have native or Wasm files, are left to be installed.
import { globSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { type BuildOptions, build, type Metafile, type Plugin } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };

export const ROOT = join(import.meta.dirname, '..');
export const DIST = join(ROOT, 'dist');
export const LIBRARY_ENTRY = join(ROOT, 'packages/cli/src/library.ts');

const THREAD = /new Worker\(new URL\('([^']+)', import\.meta\.url\)/g;
/** Libraries in CommonJS require Node's own modules. */
const PRELUDE = "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);";

function threadEntries(): string[] {
  return globSync('packages/*/src/**/*.ts', { cwd: ROOT }).flatMap((file) =>
    Array.from(readFileSync(join(ROOT, file), 'utf8').matchAll(THREAD), ([, entry]) =>
      join(ROOT, dirname(file), entry),
    ),
  );
}

/** Data files are shipped at their places in the repository, so each module finds them from its own former place. */
const keepPlaces: Plugin = {
  name: 'keep-places',
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const place = `new URL(${JSON.stringify(relative(DIST, path).replaceAll('\\', '/'))}, import.meta.url)`;
      const uses = new RegExp(`${THREAD.source}|import\\.meta\\.url`, 'g');
      const contents = (await readFile(path, 'utf8')).replace(uses, (_use, entry?: string) =>
        entry ? `new Worker(new URL('./${basename(entry, '.ts')}.js', import.meta.url)` : place,
      );
      return { contents, loader: 'ts' };
    });
  },
};

const COMMON = {
  outdir: DIST,
  bundle: true,
  platform: 'node',
  format: 'esm',
  plugins: [keepPlaces],
  logLevel: 'warning',
} satisfies BuildOptions;

export async function bundle(): Promise<Metafile> {
  await build({ ...COMMON, entryPoints: [LIBRARY_ENTRY], target: 'node20' });
  const { metafile } = await build({
    ...COMMON,
    entryPoints: [
      { in: join(ROOT, 'packages/cli/src/index.ts'), out: 'cli' },
      ...threadEntries().map((entry) => ({ in: entry, out: basename(entry, '.ts') })),
    ],
    target: 'node24',
    // What is imported lazily stays so.
    splitting: true,
    // Unused parts can be left out only of ES modules.
    mainFields: ['module', 'main'],
    external: Object.keys(manifest.dependencies),
    banner: { js: PRELUDE },
    legalComments: 'none',
    metafile: true,
  });
  return metafile;
}
