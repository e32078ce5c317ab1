"""The heads that the window compares, and the one that answers. Runs on the project worker."""

from dataclasses import replace

from ...core.errors import FewcamError
from ...core.heads.base import BaseHead
from ...core.heads.catalogue import BUILT_IN_HEADS, HEADS, is_head_file, load_head
from ...core.tasks.interface import FitOptions, FittedTask, Learner, SupportSet
from ..notices import Notice
from .events import HeadChosen, Publish


class HeadSelection:
    def __init__(self, publish: Publish) -> None:
        self.chosen = "fusion"
        self._publish = publish
        self._heads: dict[str, tuple[str, BaseHead]] = {name: (name, head()) for name, head in HEADS.items()}
        """With the text that made each, so that options outlast a switch to another head and back."""

    @property
    def setting(self) -> str | None:
        """What a project should store. It never stores a file, which would run when the project was opened."""
        return self._heads[self.chosen][0] if self.chosen in BUILT_IN_HEADS else None

    @property
    def head(self) -> BaseHead:
        return self._heads[self.chosen][1]

    @property
    def following(self) -> str:
        names = list(self._heads)
        return names[(names.index(self.chosen) + 1) % len(names)]

    def choose(self, text: str) -> None:
        """By the name of a head in use, or by a text for `load_head`. A new file takes the last one's place."""
        if text not in self._heads:
            head = load_head(text)
            if is_head_file(text):
                self._heads = {name: self._heads[name] for name in HEADS}
            self._heads[head.name], text = (text, head), head.name
        self.chosen = text
        self._publish(HeadChosen(self.chosen, tuple(self._heads)))

    def fit(self, learner: Learner, support: SupportSet, options: FitOptions) -> FittedTask:
        """With every head. One of the user's own that fails is set aside, so that the others go on answering."""
        heads = {name: head for name, (_, head) in self._heads.items()}
        try:
            return learner.fit(support, replace(options, heads=heads, head=self.chosen))
        except FewcamError:
            for name in [name for name, (text, _) in self._heads.items() if text not in HEADS]:
                try:
                    learner.fit(support, replace(options, heads={name: heads[name]}, head=name))
                except FewcamError as error:
                    self._set_aside(name, error)
                    return self.fit(learner, support, options)
            raise

    def _set_aside(self, name: str, error: FewcamError) -> None:
        if name in HEADS:
            self._heads[name] = name, HEADS[name]()
        else:
            del self._heads[name]
        self.choose(self.chosen if self.chosen in self._heads else "fusion")
        self._publish(Notice(f"{error} The answers now come from {self._heads[self.chosen][0]}.", error=True))
