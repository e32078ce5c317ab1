"""`python -m fewcam.app`, for when the `fewcam` command is not on the path."""

from .cli.main import main

main()
