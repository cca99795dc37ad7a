// Importing this shortens the engine's pauses on the labs, here and in every process that a test starts.
process.env.JOBDECK_PACE ??= '5:ada,grace';
