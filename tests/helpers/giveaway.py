"""An exported page on a plain static host, and its module as a sketch calls it."""

import base64
import contextlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SOFTWARE_GPU = "enable-unsafe-webgpu", "use-webgpu-adapter=swiftshader"
"""Chromium's flags for a WebGPU that runs on the processor."""


@contextlib.contextmanager
def hosting(folder, port=0, headers=lambda path: {}):
    """Gives the server, with its `link` and the paths that were `asked` for. The browser's own cache keeps nothing."""

    class Files(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def end_headers(self):
            server.asked.append(self.path)
            for name, value in {"Cache-Control": "no-store", **headers(self.path)}.items():
                self.send_header(name, value)
            super().end_headers()

    with ThreadingHTTPServer(("127.0.0.1", port), partial(Files, directory=folder)) as server:
        server.link, server.asked = f"http://127.0.0.1:{server.server_port}/", []
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def load_model(browser, module="./fewcam.js", device="auto"):
    """As `window.model`. Returns the device that it runs on."""
    browser.set_script_timeout(600)
    script = """const [module, device] = arguments;
        return import(module).then(fewcam => fewcam.load({device})).then(model => (window.model = model).device)"""
    return browser.execute_script(script, module, device)


def answer_for(browser, file):
    script = "return model.predict(new Blob([Uint8Array.from(atob(arguments[0]), letter => letter.charCodeAt(0))]))"
    return browser.execute_script(script, base64.b64encode(Path(file).read_bytes()).decode())
