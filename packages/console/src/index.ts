/** Where `npm run build` puts the bundle of `../page`, which runs in the browser. */
export const PAGE_FOLDER = new URL('../dist/', import.meta.url);
