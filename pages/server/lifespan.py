"""The server's one workspace, from start to stop."""

import gc
import logging
import os
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

import streamlit as st

from eigenlens.environment import environment
from eigenlens.errors import InputError
from eigenlens.workspace.projects.library import COMMAND_LINE
from eigenlens.workspace.projects.tab import claim_token
from eigenlens.workspace.running.failures import log
from eigenlens.workspace.workspace import Workspace
from pages.server.access import access, single_use


@cache
def workspace() -> Workspace:
    return Workspace(environment().home, environment().scheduler)


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Workers start, and compile their kernels, before the first visitor arrives."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        workspace()
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        os._exit(2)  # raising here would bury the message in the web server's traceback
    address = printed_address()
    print(f"\n  Eigenlens is at {address}\n", flush=True)
    if not st.get_option("server.headless"):
        threading.Timer(0.3, webbrowser.open, [single_use(address)]).start()
    gc.freeze()  # the libraries' objects never die, and walking them would stall every collection
    try:
        yield
    finally:
        workspace().close()


def printed_address() -> str:
    """Only a browser that opens it gets the files that commands stored.

    A team passes this address around, so there it gives only the file that the server was started with.
    """
    project = environment().start_project
    query = {"p": project} if project else {}
    if claimed := COMMAND_LINE if access().private else project:
        query["claim"] = claim_token(workspace().store, claimed)
    return access().address(**query)
