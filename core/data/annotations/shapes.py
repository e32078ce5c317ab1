"""The outlines of rotated shapes. Each is a list of x and y in turn, and angles are clockwise, in degrees."""

import cmath
import math

_IN_TURN = (-1, -1), (1, -1), (1, 1), (-1, 1)


def rectangle(x: float, y: float, width: float, height: float, angle: float = 0) -> list[float]:
    """The rectangle whose centre is at x, y."""
    if not angle:
        return [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
    turn = cmath.rect(1, math.radians(angle))
    corners = [complex(across * width, down * height) / 2 * turn for across, down in _IN_TURN]
    return [value for corner in corners for value in (x + corner.real, y + corner.imag)]


def between(left: float, top: float, right: float, bottom: float, angle: float = 0) -> list[float]:
    """The rectangle with these sides, rotated about its centre."""
    if not angle:
        return [left, top, right, bottom]
    return rectangle((left + right) / 2, (top + bottom) / 2, right - left, bottom - top, angle)


def ellipse(x: float, y: float, radius_x: float, radius_y: float, angle: float = 0) -> list[float]:
    """The box around the ellipse whose centre is at x, y."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return rectangle(
        x, y, 2 * math.hypot(radius_x * cos, radius_y * sin), 2 * math.hypot(radius_x * sin, radius_y * cos)
    )
