export { default } from './openlava.ts';
