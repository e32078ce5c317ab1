"""Why an address gives no picture, in words that never hold its password."""

import socket
import ssl

import httpx

from ....core.errors import SourceError
from ...addresses import has_secrets, without_secrets
from ...web import root_cause

TIMEOUT_SECONDS = 5


def no_picture(url: str, cause: str) -> SourceError:
    return SourceError(f"No picture from {without_secrets(url)}: {cause}.")


def no_video(url: str) -> SourceError:
    return no_picture(url, "no video could be read there. Check the address, and any password")


def stopped(url: str) -> SourceError:
    return SourceError(f"The stream {without_secrets(url)} stopped. Check the camera and the network.")


def refusal(url: str, status: int) -> SourceError:
    """HTTP and RTSP share these numbers."""
    if status in (401, 403) and has_secrets(url):
        cause = f"it refuses this user name and password ({status}). Check both"
    elif status in (401, 403):
        form = f"{url.partition(':')[0]}://user:password@host/path"
        cause = f"it needs a user name and password ({status}). Give {form}"
    elif status == 404:
        cause = "the server has nothing at that path (404). The camera's manual gives the path of its stream"
    else:
        cause = f"the server answers with error {status}. Some cameras serve only one viewer at a time"
    return no_picture(url, cause)


def failure(url: str, error: BaseException) -> SourceError:
    match error if isinstance(error, SourceError | httpx.RemoteProtocolError) else root_cause(error):
        case SourceError() as worded:
            return worded
        case TimeoutError():
            cause = f"nothing came for {TIMEOUT_SECONDS} seconds. Check that the camera is on, and has no other viewer"
        case socket.gaierror():
            cause = "no computer of that name is known. Check the spelling, and the network"
        case ConnectionRefusedError():
            cause = "nothing listens at that port. Check the port, and that the camera's server is running"
        case ssl.SSLError():
            cause = "no encrypted connection could be made. Try the address without the s before the colon"
        case ConnectionError() | httpx.RemoteProtocolError():
            cause = "the server hung up. Check the port, and whether the address starts with http:// or rtsp://"
        case OSError(strerror=str() as text):
            cause = text.rstrip(".")
        case httpx.TooManyRedirects():
            cause = "the server redirects in a circle"
        case _:
            cause = "the address is malformed, or the server asks for a kind of login that fewcam lacks"
    return no_picture(url, cause)
