"""One module for each format of annotation file.

Each `read` takes the parsed file and its name for messages. It returns None for a file of another format, and an entry
for each picture otherwise.
"""
