from fewcam.core.events.hold import Hold


def changes(states, seconds):
    hold = Hold()
    return [(time, state) for time, state in enumerate(states) if hold.has_changed(state, time, seconds)]


def test_state_is_an_event_only_once_it_has_lasted():
    assert changes("aaaabaaxbbbb", 2) == [(2, "a"), (10, "b")]


def test_without_a_hold_time_every_change_is_an_event():
    assert changes("aaba", 0) == [(0, "a"), (2, "b"), (3, "a")]
