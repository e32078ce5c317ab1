import pytest

from fewcam.app.outputs.targets import parse_target
from fewcam.core.errors import UsageError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("osc://localhost:9000", {"place": "localhost", "port": 9000, "topic": "/fewcam", "send": "every"}),
        ("OSC://[::1]:9000/a/b?send=changes", {"place": "::1", "topic": "/a/b", "send": "changes"}),
        ("mqtt://localhost/shop/shelf%201", {"port": 1883, "topic": "shop/shelf 1", "login": None}),
        ("mqtt://me:p@ss/w?rd=1@localhost:84/t", {"place": "localhost", "port": 84, "login": ("me", "p@ss/w?rd=1")}),
        ("serial:COM3?baud=9600&send=request", {"place": "COM3", "baud": 9600, "send": "request", "wait": 2}),
        ("serial:///dev/ttyACM0", {"place": "/dev/ttyACM0", "baud": 115200}),
        ("Who?.CSV?send=request", {"kind": "csv", "send": "request"}),
    ],
)
def test_a_target_is_understood_and_its_stored_form_means_the_same(text, expected):
    target = parse_target(text)
    assert {name: getattr(target, name) for name in expected} == expected
    assert vars(parse_target(target.address)) == vars(target) | {"login": None}


def test_the_flag_gives_way_to_the_targets_own_mode():
    assert [parse_target(text, "changes").send for text in ("a.csv", "a.csv?send=every")] == ["changes", "every"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("notes.txt", "an output is FILE.jsonl, FILE.csv"),
        ("http://me:hunter2@localhost/a.csv", "an output is"),
        ("osc://localhost", "osc://host:port"),
        ("osc://localhost:99999", "(?i)port"),
        ("mqtt://localhost:abc/t", "port must be a number"),
        ("mqtt://me:hunter2@localhost", "needs a topic"),
        ("mqtt://localhost/a/#", "no \\+ or #"),
        ("serial:", "name the port"),
        ("serial:COM3?baud=fast", "baud must be a number"),
        ("serial:COM3?speed=9600", "no option speed"),
        ("a.csv?send=sometimes", "every, changes, request or objects"),
    ],
)
def test_a_wrong_target_is_named_without_its_password(text, message):
    with pytest.raises(UsageError, match=message) as refusal:
        parse_target(text)
    assert "hunter2" not in str(refusal.value)
