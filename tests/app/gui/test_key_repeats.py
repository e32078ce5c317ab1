from types import SimpleNamespace

from fewcam.app.gui.key_repeats import KeyRepeats


def repeats(*steps):
    """Each step is a key's code, then the times of its press and its release. Qt has marked none as a repeat."""
    detector, found = KeyRepeats(), []
    for code, *times in steps:
        press, release = (
            SimpleNamespace(nativeScanCode=lambda c=code: c, timestamp=lambda t=time: t, isAutoRepeat=lambda: False)
            for time in times
        )
        found.append(detector.is_repeat(press))
        detector.note_release(release)
    return found


def test_a_press_at_the_moment_of_a_long_holds_release_is_a_repeat():
    assert repeats((10, 732, 1393), (10, 1393, 1434), (10, 1434, 1450), (10, 1600, 1680)) == [False, True, True, False]


def test_quick_taps_and_other_keys_are_not():
    assert repeats((10, 100, 106), (10, 106, 900), (11, 900, 950)) == [False] * 3


def test_a_key_that_is_held_on_windows_repeats_and_is_new_when_it_is_pressed_again():
    """There Qt marks every repeat, as a release and a press. Each press is seen twice."""
    detector, found = KeyRepeats(), []
    held = [("press", 0, False), *((kind, time, True) for time in (500, 531) for kind in ("release", "press"))]
    for kind, time, marked in [*held, ("release", 531, False), ("press", 609, False), ("release", 609, False)]:
        event = SimpleNamespace(nativeScanCode=lambda: 2, timestamp=lambda t=time: t, isAutoRepeat=lambda m=marked: m)
        if kind == "press":
            found.append((detector.is_repeat(event), detector.is_repeat(event)))
        else:
            detector.note_release(event)
    assert found == [(False, False), (True, True), (True, True), (False, False)]
