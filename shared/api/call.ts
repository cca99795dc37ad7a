// The pieces from which the contract's calls are made.
import { z } from 'zod';
import { keySchema, requestSchema } from '../model/request.ts';
import { anyText } from '../model/value-schemas.ts';

interface Call<Input extends z.ZodType, Value> {
  input: Input;
  /** Carries the type only. */
  value?: Value;
}

export function returns<Value>() {
  return <Shape extends z.ZodRawShape>(
    shape: Shape,
  ): Call<ReturnType<typeof z.strictObject<Shape>>, Value> => ({
    input: z.strictObject(shape),
  });
}

export const cluster = z.string();
export const id = z.string();
/** The environment of the command that asks. It reaches a job only over a local connection. */
export const callerEnvironment = z.record(z.string(), anyText).optional();
export const submission = { cluster, key: keySchema, request: requestSchema };
