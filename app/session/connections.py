"""The source and the outputs in use. Runs on the keeper."""

from collections.abc import Callable, Collection, Iterable, Sequence

from ...core.errors import FewcamError, InputNote
from ...core.pictures.video import Frame
from ...core.project.project import Project
from ..addresses import is_remote, without_secrets
from ..outputs.targets import Target, parse_target
from ..sources.cameras import list_cameras
from ..sources.grabber import FrameGrabber
from ..sources.source import Source, parse_source
from .events import Event, NewFrame, Notice, Offer, OutputsChosen, Publish, SourceState, reporting_errors
from .inference import Inference
from .launch import Flags
from .worker import Command


class Connections:
    """People pass projects around, so a stored address or output is used only once this user has agreed to it."""

    def __init__(
        self,
        inference: Inference,
        agree: Callable[[Iterable[str]], None],
        submit: Callable[[Command], None],
        publish: Publish,
    ) -> None:
        self._inference, self._agree, self._submit, self._publish = inference, agree, submit, publish
        self._project: Project | None = None
        self._grabber: FrameGrabber | None = None
        self._source: Source | None = None
        self._told: set[str] = set()

    def restore(self, project: Project, flags: Flags, agreed: Collection[str]) -> None:
        self._project = project
        stored = project.settings
        if flags.source:
            self.choose_source(flags.source)
        elif stored.source and is_remote(stored.source) and stored.source not in agreed:
            self._default_source()
            address = stored.source
            question = f"This project takes its pictures from {without_secrets(address)}. Connect to it?"
            self._ask(question, "Connect", lambda: self.choose_source(address))
        else:
            self._stored_source(stored.source)

        self._use_outputs(())
        with reporting_errors(self._publish):
            if flags.outputs:
                self.choose_outputs(flags.outputs)
                return
            targets = list(map(parse_target, stored.outputs))
            if all(target.address in agreed for target in targets):
                self._use_outputs(targets)
            else:
                question = f"This project sends its answers to {', '.join(each.title for each in targets)}. Allow that?"
                self._ask(question, "Allow", lambda: self.choose_outputs(targets))

    def choose_source(self, text: str) -> None:
        """The project takes it once it has given a picture, so that a typing mistake replaces nothing."""
        source, project = parse_source(text, self._skip), self._project

        def remember() -> None:
            if project and project is self._project and source is self._source:
                project.change_settings(source=source.address)
                self._agree(filter(is_remote, [source.address]))

        self._start(source, lambda: self._submit(remember))

    def choose_outputs(self, targets: Sequence[Target]) -> None:
        addresses = tuple(dict.fromkeys(target.address for target in targets))
        self._use_outputs(targets)
        if self._project:
            self._project.change_settings(outputs=addresses)
        self._agree(addresses)

    def pause(self, paused: bool) -> None:
        if self._grabber:
            self._grabber.pause(paused)

    def close(self) -> None:
        self._project = None
        if self._grabber:
            self._grabber.stop()

    def _stored_source(self, address: str | None) -> None:
        if address is None or (address.startswith("camera:") and not list_cameras()):
            self._default_source()
            return
        try:
            self._start(parse_source(address, self._skip))
        except FewcamError as error:
            self._publish(Notice(str(error), error=True))
            self._default_source()

    def _default_source(self) -> None:
        cameras = list_cameras()
        self._start(parse_source(cameras[0].address if cameras else "demo", self._skip))
        if not cameras:
            self._publish(Notice("No camera was found, so this is the demo scene. The Source menu has other choices."))

    def _start(self, source: Source, opened: Callable[[], None] = lambda: None) -> None:
        if self._grabber:
            self._grabber.stop()
        self._source = source
        self._told.clear()
        self._grabber = FrameGrabber(source, self._deliver, opened, self._watch)

    def _watch(self, event: Event) -> None:
        if isinstance(event, SourceState) and event.trouble:
            self._inference.outputs.lose(event.address)
        self._publish(event)

    def _deliver(self, frame: Frame | None) -> None:
        self._inference.show(frame)
        self._publish(NewFrame())

    def _skip(self, error: FewcamError) -> None:
        if str(error) not in self._told:  # A folder is shown round and round.
            self._told.add(str(error))
            self._publish(Notice(str(error), error=not isinstance(error, InputNote)))

    def _use_outputs(self, targets: Sequence[Target]) -> None:
        self._inference.outputs.use(targets)
        self._publish(OutputsChosen(self._inference.outputs.targets))

    def _ask(self, question: str, title: str, command: Command) -> None:
        self._publish(Notice(question, offer=Offer(title, lambda: self._submit(command))))
