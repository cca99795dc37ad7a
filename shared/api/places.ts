// Where would it start soonest? Both calls ask the scheduler, and neither ever starts a login.
import { z } from 'zod';
import { cluster, id, returns } from './call.ts';
import type { ClusterPlaces, Offers } from '../model/places.ts';
import { requestSchema, resourcesSchema } from '../model/request.ts';

export const placesContract = {
  /** For one cluster, so that none waits for another. It answers or fails within 20 s. */
  comparePlaces: returns<ClusterPlaces>()({
    cluster,
    request: requestSchema,
    /** The cluster that the request was written for. */
    from: cluster,
    /** Constraints and options in the syntax of this cluster's scheduler, where `from` has another. */
    ownWords: resourcesSchema.default({}),
    /** Only these, unless it is empty. */
    queues: z.array(z.string()).default([]),
  }),
  /** The other queues and shorter limits that would start a waiting job sooner. */
  findSoonerStarts: returns<Offers>()({ id }),
};
