"""OpenCV, with the settings that it reads as it loads. Import `cv2` from here and nowhere else."""

import os

# Its log lines, and FFmpeg's, would print a stream's address with the password in it.
os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
# With hardware transforms on, Media Foundation can take a minute to open a camera.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
# As for a network stream. A camera that has hung would otherwise take twice as long to be noticed.
os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "5")
# Its threads would otherwise spin after each frame's change of colour order, which costs more than the change.
os.environ.setdefault("OPENCV_THREAD_POOL_ACTIVE_WAIT_WORKER", "0")

import cv2

__all__ = ["cv2"]
