"""Errors that users can cause. Each message is one line that names the cause and, where there is one, the fix."""


class FewcamError(Exception):
    """The base of every error that a user can cause. Its message is one line, fit to show without a traceback.

    >>> from fewcam.core import FewcamError, load_head
    >>> try:
    ...     load_head("svm")
    ... except FewcamError as error:
    ...     print(error)
    There is no head called 'svm'. Choose ncm, soft-kmeans, fusion, transductive-fusion or a .py file.
    """


class UsageError(FewcamError):
    """An argument or setting that can never work."""


class PictureError(FewcamError):
    """A picture, video or folder that cannot be read."""


class InputNote(PictureError):
    """Something to know about input that was read as intended, such as what was left out. It is no failure."""


class SourceError(FewcamError):
    """A camera or stream that gives no frames."""


class ModelError(FewcamError):
    """A model that cannot be fetched, or cannot run on the device asked for."""


class DownloadError(ModelError):
    """Weights that the hub did not deliver."""


class HelperCrashed(ModelError):
    """The child process that prepares a model ended with no result."""


class ProjectError(FewcamError):
    """A project file that cannot be used, or an edit that it refuses."""


class HeadError(FewcamError):
    """A user's own head that cannot be loaded, or that fails."""


class DataError(FewcamError):
    """A data set, split or feature file that cannot be evaluated as asked."""


class TrainingError(FewcamError):
    """A training run that cannot start or go on."""


class Cancelled(FewcamError):
    """The user stopped a long piece of work."""
