import Database from 'better-sqlite3';
import { errorCode, messageOf, problem } from '../../shared/model/failure.ts';

/** better-sqlite3 is built for this version of Node-API, and crashes a Node that lacks it. */
const NODE_API_VERSION = 10;

function remedyFor(loaderError: string): string {
  if (loaderError.includes('app.asar'))
    return 'This installer needs a newer system: on Linux, glibc 2.34 or later. Install Jobdeck with npm instead, which can compile SQLite for this computer.';
  if (!/version `(GLIBC|GLIBCXX|CXXABI)_[\d.]+' not found/.test(loaderError))
    return 'Install Jobdeck again, or run “jobdeck compile-sqlite” to build SQLite for this computer.';
  return [
    'This system’s libraries are older than the ones that SQLite was built with. Compile it here, once, with:',
    '  jobdeck compile-sqlite        (in a checkout: npm run jobdeck -- compile-sqlite)',
    'That takes a few minutes, and needs make, Python 3 and g++ 10 or later.',
  ].join('\n');
}

/** Opens a connection. The first one loads SQLite's native library, which may not fit this computer. */
export function connect(path: string, options?: Database.Options): Database.Database {
  if (Number(process.versions.napi) < NODE_API_VERSION) {
    throw problem(
      'storage',
      `Jobdeck’s database does not work on Node ${process.versions.node}.`,
      'Install Node 24 from nodejs.org, or any Node 22 from 22.14 on.',
    );
  }
  try {
    return new Database(path, options);
  } catch (error) {
    if (errorCode(error) !== 'ERR_DLOPEN_FAILED') throw error;
    throw problem('storage', `SQLite cannot be loaded: ${messageOf(error)}`, remedyFor(messageOf(error)));
  }
}
