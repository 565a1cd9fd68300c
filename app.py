"""The Eigenlens server. Start it with `streamlit run app.py` or `eigenlens serve`."""

import streamlit as st
from starlette.middleware import Middleware

from pages.parts.shell import main
from pages.server.gate import Gate
from pages.server.lifespan import lifespan
from pages.server.routes import ROUTES

app = st.App(main, routes=ROUTES, middleware=[Middleware(Gate)], lifespan=lifespan)
