"""Results in, events out: a changed state, an object that passed, a crossing."""
