"""The form that each head takes on a stream, whose frames may all show one class."""

from dataclasses import replace

from .interface import Head
from .soft_kmeans import SoftKMeans
from .stream_kmeans import StreamKMeans
from .transductive_fusion import TransductiveFusion


def for_streams(head: Head) -> Head:
    if isinstance(head, TransductiveFusion):
        return replace(head, tolerance=0)
    return StreamKMeans() if isinstance(head, SoftKMeans) and head.stream == "safe" else head
