"""Waiting for a new state to last, so that a passer-by is no event."""


class Hold:
    """One instance follows the states of one zone, or of the whole region."""

    def __init__(self) -> None:
        self.state: object = None
        """The last one that lasted."""
        self._candidate: object = None
        self._since = 0.0

    def has_changed(self, state: object, time: float, seconds: float) -> bool:
        """True once, when a state other than the held one has lasted so many seconds without a break."""
        if state != self._candidate or time < self._since:
            self._candidate, self._since = state, time
        if state == self.state or time - self._since < seconds - 1e-9:
            return False
        self.state = state
        return True
