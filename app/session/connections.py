"""Choosing the source and the outputs, and keeping them in the project. Runs on the project worker."""

from collections.abc import Sequence
from dataclasses import replace

from ...core.errors import FewcamError
from ...core.workflow.project import Project
from ..addresses import is_remote, is_url, without_secrets
from ..notices import Notice, Offer, report_error, reporting_errors
from ..outputs.targets import Target, parse_target
from ..private import is_private, keep_address, keep_login, whole_address
from ..sources.cameras import list_cameras
from ..sources.grabber import FrameGrabber
from ..sources.source import parse_source
from .action_runner import consents
from .events import OutputsChosen, Publish
from .inference import InferenceLoop
from .launch import Flags
from .preferences import PreferenceStore
from .sharing import Shared
from .worker import Post


class Connections:
    """People pass projects around, so a stored address or output is used only once this user has agreed to it."""

    def __init__(
        self,
        project: Project,
        inference: InferenceLoop,
        preferences: PreferenceStore,
        post: Post,
        publish: Publish,
        shared: Shared | None,
    ) -> None:
        self._project, self._inference, self._preferences = project, inference, preferences
        self._post, self._publish = post, publish
        self._parse_source = shared.sources.parse if shared else parse_source
        self._reported: set[str] = set()
        self.source: str | None = None
        """The one that is open, as it was given."""

    def take_secrets_out(self) -> None:
        """Of a project that an earlier fewcam wrote. What the user has agreed to stays agreed."""
        project, preferences = self._project, self._preferences
        if (source := project.settings.source) and is_private(source):
            kept = keep_address(source)
            preferences.agree_to([kept] * (source in preferences.value.agreed))
            project.change_settings(source=kept)
        for entry in project.contents().classes:
            if entry.actions and is_private(entry.actions.address):
                actions = replace(entry.actions, address=keep_address(entry.actions.address))
                pairs = zip(consents(project.path, entry.actions), consents(project.path, actions), strict=True)
                preferences.agree_to(new for old, new in pairs if old in preferences.value.agreed)
                with project.database.writing() as sql:  # Not as an edit, which could be undone.
                    sql.execute("UPDATE actions SET settings = ? WHERE class = ?", (actions.to_json(), entry.number))

    def restore(self, flags: Flags) -> None:
        stored, agreed = self._project.settings, self._preferences.value.agreed
        if flags.source:
            self.choose_source(flags.source)
        elif (address := stored.source) and is_remote(address) and address not in agreed:
            self._open_default_source()
            with reporting_errors(self._publish):
                shown = without_secrets(whole_address(address))  # No question is asked about half an address.
                question = f"This project takes its pictures from {shown}. Connect to it?"
                self._publish(Notice(question, offer=Offer("Connect", lambda _: self.choose_source(address))))
        else:
            self._open_stored_source(stored.source)

        self._use_outputs(())
        with reporting_errors(self._publish):
            if flags.outputs:
                self.choose_outputs(flags.outputs)
                return
            targets = [parse_target(whole_address(address)) for address in stored.outputs]
            if all(target.address in agreed for target in targets):
                self._use_outputs(targets)
            else:
                question = f"This project sends its answers to {', '.join(each.title for each in targets)}. Allow that?"
                self._publish(Notice(question, offer=Offer("Allow", lambda _: self.choose_outputs(targets))))

    def choose_source(self, text: str) -> None:
        """The project takes it once it has given a picture, so that a typing mistake replaces nothing."""
        grabber = self._open(text)

        def remember() -> None:
            if not grabber.finished.done():  # Otherwise the source, or the project, has been replaced.
                address = keep_address(text) if is_url(text) else grabber.source.address
                self._project.change_settings(source=address)
                self._preferences.agree_to(filter(is_remote, [address]))

        grabber.opened.add_done_callback(lambda _: self._post(remember))

    def choose_outputs(self, targets: Sequence[Target]) -> None:
        addresses = tuple(dict.fromkeys(target.address for target in targets))
        self._use_outputs(targets)
        self._project.change_settings(outputs=addresses)
        self._preferences.agree_to(addresses)
        for target in self._inference.outputs.targets:
            keep_login(target.address, target.whole_address)

    def _open_stored_source(self, address: str | None) -> None:
        if address is None or (address.startswith("camera:") and not list_cameras()):
            self._open_default_source()
            return
        try:
            self._open(address)
        except FewcamError as error:
            report_error(self._publish, error)
            self._open_default_source()

    def _open_default_source(self) -> None:
        cameras = list_cameras()
        self._open(cameras[0].address if cameras else "demo")
        if not cameras:
            self._publish(Notice("No camera was found, so this is the demo scene. The Source menu has other choices."))

    def _open(self, text: str) -> FrameGrabber:
        self._reported.clear()
        grabber = self._inference.open(self._parse_source(text, self._skip))
        self.source = text
        return grabber

    def _skip(self, error: FewcamError) -> None:
        if str(error) not in self._reported:  # A folder is shown round and round.
            self._reported.add(str(error))
            report_error(self._publish, error)

    def _use_outputs(self, targets: Sequence[Target]) -> None:
        self._inference.outputs.use(targets)
        self._publish(OutputsChosen(self._inference.outputs.targets))
