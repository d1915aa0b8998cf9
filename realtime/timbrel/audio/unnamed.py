"""An open file, as the decoders' C libraries want it."""

from typing import BinaryIO


class Unnamed:
    """Hides the file's name, so that a decoder goes by the content, and answers a seek outside the file as C does."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.read, self.tell, self.seekable = file.read, file.tell, file.seekable

    def seek(self, offset: int, whence: int = 0) -> int:
        try:
            return self._file.seek(offset, whence)
        except OSError, ValueError, OverflowError:
            return -1
