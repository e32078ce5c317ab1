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
