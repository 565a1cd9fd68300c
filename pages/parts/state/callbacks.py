"""Lets every click and edit take effect, however soon the next one follows.

Streamlit abandons a run as soon as another is asked for, even before or in the middle of its callbacks, and
does not call them again. It has no option for this, so its test for a newer request is wrapped.
"""

from streamlit.runtime.scriptrunner_utils.script_requests import ScriptRequest, ScriptRequests
from streamlit.runtime.scriptrunner_utils.script_run_context import get_script_run_ctx

_newer_request = ScriptRequests.on_scriptrunner_yield


def let_callbacks_finish() -> None:
    ScriptRequests.on_scriptrunner_yield = _newer_request_after_callbacks  # type: ignore[method-assign]


def _newer_request_after_callbacks(self: ScriptRequests) -> ScriptRequest | None:
    run = get_script_run_ctx(suppress_warning=True)
    if run and not run.has_script_started:
        return None
    return _newer_request(self)
