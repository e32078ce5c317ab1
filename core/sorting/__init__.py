"""Copying pictures into class folders."""
