export { bindLoad } from './load.ts';
