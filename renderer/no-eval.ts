import { z } from 'zod';

// zod would otherwise probe for eval, which the content policy reports as a violation.
z.config({ jitless: true });
