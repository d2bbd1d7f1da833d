"""One state of an open file, and the work on it, which is called off once the file has moved on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar
from urllib.parse import unquote, urlsplit

from ovoparse.lsp.analysis import Analysis, analyse
from ovoparse.lsp.settings import Settings
from ovoparse.lsp.text import Text
from ovoparse.system.progress import listening

Result = TypeVar("Result")


class Stale(BaseException):
    """The text has changed or was closed. Like a cancellation, it must pass every handler of errors."""


@dataclass(eq=False)
class Revision:
    """The text is analysed in the worker thread, when the first question about it comes."""

    uri: str
    version: int
    text: Text
    settings: Settings
    is_stale: bool = False

    @cached_property
    def _outcome(self) -> Analysis | str:
        """The analysis, or the reason why there is none."""
        # The file's suffix is evidence of its format.
        name = unquote(urlsplit(self.uri).path) or self.uri
        try:
            return analyse(self.text, self.settings, name=name)
        except OSError as error:
            return f"cannot open {error.filename}: {error.strerror}"
        except Exception as error:
            # Plug-ins and kernels are other people's code, and the editor is the only place to say so.
            return str(error) or type(error).__name__

    def _stop_if_stale(self, *_progress: object) -> None:
        if self.is_stale:
            raise Stale

    def answer(self, question: Callable[[Analysis], Result], otherwise: Callable[[str], Result]) -> Result:
        """Check the text, once, and put a question. `otherwise` gets the reason why it cannot be checked."""
        self._stop_if_stale()
        # Long work reports its progress, and each report is a chance to stop it.
        with listening(self._stop_if_stale):
            outcome = self._outcome
            if isinstance(outcome, str):
                return otherwise(outcome)
            return question(outcome)
