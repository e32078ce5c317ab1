"""The manual's own examples."""

import re

from .data import CHECKOUT


def examples(page):
    return re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs" / page).read_text("utf-8"), re.DOTALL)


def write_manual_head(folder):
    (folder / "my_head.py").write_text(examples("own-head.md")[0])
    return folder / "my_head.py"
