// The pieces from which the contract's calls are made.
import { z } from 'zod';
import { keySchema, requestSchema } from './request.ts';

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
export const submission = { cluster, key: keySchema, request: requestSchema };
