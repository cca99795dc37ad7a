// The engine shares these tests' globals, where happy-dom has replaced classes that Node's functions insist on.
import { transferableAbortController } from 'node:util';

const controller = transferableAbortController();
// An assignment would reach happy-dom's own window too.
for (const { constructor } of [controller, controller.signal])
  Object.defineProperty(globalThis, constructor.name, { value: constructor });
// The engine's queues extend EventTarget and lift its limit on listeners, which Node does through this method.
Object.assign(EventTarget.prototype, { setMaxListeners() {} });
