"""Colours, type sizes and the style sheet."""

from dataclasses import dataclass

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QGuiApplication, QPalette
from PyQt6.QtWidgets import QApplication, QWidget

from ...core.shapes import colour_of

THEMES = ("system", "light", "dark")
STAGE = QColor("#0d0f13")
"""Behind the picture, in either theme."""


@dataclass(frozen=True)
class _Colours:
    window: str
    surface: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    note: str
    warning: str


_LIGHT = _Colours("#f2f4f7", "#ffffff", "#d5dae2", "#161a20", "#5a6472", "#0067a5", "#ffffff", "#dcecf8", "#fde6cf")
_DARK = _Colours("#171a20", "#22262e", "#383f4b", "#edf0f4", "#a2abb9", "#6cbcec", "#0d0f13", "#1c3446", "#52301a")


def class_colour(number: int) -> QColor:
    """A class's key or name always stands beside its colour."""
    return QColor(colour_of(number))


def ink_on(colour: QColor) -> QColor:
    return QColor("white" if 0.3 * colour.redF() + 0.6 * colour.greenF() + 0.1 * colour.blueF() < 0.4 else "black")


def em(widget: QWidget, count: float = 1) -> int:
    """So many lines of text, in pixels. Every size is given this way, so that the window grows with its font."""
    return round(count * widget.fontMetrics().height())


def fit_font_to_screen() -> None:
    """A 4K screen that the system does not scale would show everything at half its size."""
    font, screen = QApplication.font(), QGuiApplication.primaryScreen()
    if screen and screen.logicalDotsPerInch() < 120:
        scale = min(max(min(screen.size().height() / 1080, screen.size().width() / 1920), 1), 2)
        font.setPointSizeF(max(font.pointSizeF(), 10 * scale))
    QApplication.setFont(font)


def apply_theme(window: QWidget, theme: str) -> None:
    hints = QGuiApplication.styleHints()
    system_is_dark = hints is not None and hints.colorScheme() == Qt.ColorScheme.Dark
    colours = _DARK if theme == "dark" or (theme != "light" and system_is_dark) else _LIGHT
    QApplication.setPalette(_palette(colours))
    window.setStyleSheet(_style_sheet(colours, em(window, 0.25)))


def _palette(colours: _Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.surface), QColor(colours.window))
    for colour, roles in (
        (colours.surface, (role.Base, role.ToolTipBase)),
        (colours.window, (role.AlternateBase,)),
        (colours.line, (role.Mid,)),
        (colours.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (colours.muted, (role.PlaceholderText,)),
        (colours.accent, (role.Highlight, role.Accent, role.Link)),
        (colours.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    faded = QColor(colours.muted)
    faded.setAlpha(150)
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded)
    return palette


def _style_sheet(c: _Colours, u: int) -> str:
    return f"""
        QMenuBar, QStatusBar {{ background: {c.window}; color: {c.text}; }}
        QMenuBar::item {{ padding: {u}px {2 * u}px; }}
        QMenuBar::item:selected {{ background: {c.line}; }}
        QToolBar {{ background: {c.window}; border: none; border-bottom: 1px solid {c.line}; padding: {u // 2}px; }}
        QToolBar::separator {{ background: {c.line}; width: 1px; margin: {u}px; }}
        QToolBar QToolButton {{ color: {c.text}; border: none; border-radius: {u}px; padding: {u}px {2 * u}px; }}
        QToolBar QToolButton:hover {{ background: {c.line}; }}
        QToolBar QToolButton:checked {{ background: {c.note}; }}
        QToolBar QToolButton::menu-indicator {{ width: 0; }}
        QStatusBar {{ border-top: 1px solid {c.line}; }}
        QStatusBar::item {{ border: none; }}
        QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
        #card QPushButton {{ padding: {u // 2}px {2 * u}px; }}
        QLabel {{ color: {c.text}; }}
        QLabel[role="muted"] {{ color: {c.muted}; }}
        QLabel[role="strong"] {{ font-weight: 600; }}
        QPushButton {{
            background: {c.surface}; color: {c.text}; border: 1px solid {c.line};
            border-radius: {u + 2}px; padding: {u}px {5 * u // 2}px;
        }}
        QPushButton:hover, QPushButton:focus {{ border-color: {c.accent}; }}
        QPushButton:pressed, QPushButton:focus {{ background: {c.note}; }}
        QPushButton::menu-indicator {{ width: 0; }}
        QProgressBar {{ background: {c.line}; border: none; border-radius: {u}px; max-height: {2 * u}px; }}
        QProgressBar::chunk {{ background: {c.accent}; border-radius: {u}px; }}
        QScrollArea, QListWidget#shots {{ background: transparent; border: none; }}
        QScrollBar {{ background: transparent; }}
        QScrollBar:vertical {{ width: {3 * u}px; }}
        QScrollBar:horizontal {{ height: {3 * u}px; }}
        QScrollBar::handle {{
            background: {c.line}; border-radius: {u - 1}px; margin: {u // 2}px;
            min-width: {6 * u}px; min-height: {6 * u}px;
        }}
        QScrollBar::handle:hover {{ background: {c.muted}; }}
        QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
        QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
        #card {{ background: {c.surface}; border: 2px solid {c.surface}; border-radius: {2 * u}px; }}
        #card[selected="true"] {{ border: 2px dotted {c.muted}; }}
        #card[winning="true"] {{ background: {c.note}; }}
        #card[target="true"] {{ background: {c.note}; border: 2px dashed {c.accent}; }}
        QLabel[role="warning"] {{ background: {c.warning}; padding: {u}px; border-radius: {u}px; }}
        #notice {{ background: {c.note}; }}
        #notice[error="true"] {{ background: {c.warning}; }}
    """
