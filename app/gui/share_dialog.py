"""The switch that serves the open project to a browser, a phone or another program."""

import io
from typing import TYPE_CHECKING

from PyQt6.QtCore import Qt, QUrl
from PyQt6.QtGui import QDesktopServices, QPixmap
from PyQt6.QtWidgets import QCheckBox, QDialog, QLineEdit, QVBoxLayout, QWidget

from ...core.errors import FewcamError
from ..session.session import Session
from .parts import CENTRE, Label, button
from .theme import em

if TYPE_CHECKING:
    from ..server.server import Server


class ShareDialog(QDialog):
    """Sharing goes on after it is closed, and is off at every start."""

    def __init__(self, owner: QWidget, session: Session) -> None:
        super().__init__(owner)
        self._session = session
        self._server: Server | None = None
        self.switch, self.network = (
            QCheckBox("Share this project"),
            QCheckBox("Also with other devices on this network"),
        )
        self.https, self.remote_actions = (
            QCheckBox("Encrypt that with HTTPS, which a device's own camera needs"),
            QCheckBox("Let the page choose keys to press and addresses to call"),
        )
        self.https.setChecked(True)
        self.link, self.code, self.hint = QLineEdit(), Label(), Label(role="muted", wrap=True)
        self._open = button("Open in a Browser", lambda: QDesktopServices.openUrl(QUrl(self.link.text())))
        self.link.setReadOnly(True)
        self.link.setAccessibleName("Link")
        self.link.setMinimumWidth(em(self, 28))
        self.code.setAlignment(CENTRE)
        self.setWindowTitle("Share")
        layout = QVBoxLayout(self)
        boxes = self.switch, self.network, self.https, self.remote_actions
        for widget in (*boxes, self.link, self.code, self.hint, self._open):
            layout.addWidget(widget)
        layout.addWidget(button("Close", self.reject), alignment=Qt.AlignmentFlag.AlignRight)
        for box in boxes:
            box.toggled.connect(self._follow)
        self._follow()

    def stop(self) -> None:
        server, self._server = self._server, None
        if server:
            server.stop()

    def _follow(self) -> None:
        self.stop()
        self.hint.setText("Anyone with the link can watch the camera and change the project.")
        self.https.setEnabled(self.network.isChecked())
        if self.switch.isChecked():
            try:
                self._start()
            except FewcamError as error:
                self.hint.setText(str(error))
        for widget in (self.link, self._open):
            widget.setVisible(self._server is not None)
        self.code.setVisible(self._server is not None and not self._server.loopback)
        self.adjustSize()

    def _start(self) -> None:
        import segno

        from ..server.certificate import OWN_CERTIFICATE, own_certificate
        from ..server.listener import listen, reachable_host
        from ..server.server import DEFAULT_PORT, Server

        host = "0.0.0.0" if self.network.isChecked() else "127.0.0.1"
        try:
            listener = listen(host, DEFAULT_PORT)
        except FewcamError:  # Another fewcam has it.
            listener = listen(host, 0)
        try:
            is_encrypted = self.network.isChecked() and self.https.isChecked()
            certificate = own_certificate(reachable_host(listener)) if is_encrypted else None
            self._server = Server(
                self._session, listener, certificate=certificate, remote_actions=self.remote_actions.isChecked()
            )
        except FewcamError:
            listener.close()
            raise
        if certificate:
            self.hint.setText(f"{self.hint.text()} {OWN_CERTIFICATE}")
            self.hint.setToolTip(f"SHA-256 fingerprint: {certificate.fingerprint}")
        png, code = io.BytesIO(), QPixmap()
        segno.make_qr(self._server.link).save(png, kind="png", scale=max(em(self) // 3, 4))
        code.loadFromData(png.getvalue(), "PNG")
        self.code.setPixmap(code)
        self.link.setText(self._server.link)
