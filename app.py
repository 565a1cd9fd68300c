"""The Eigenlens server. Start it with `streamlit run app.py` or `eigenlens serve`."""

import streamlit as st

from pages.parts.shell import main
from pages.server.routes import MIDDLEWARE, ROUTES, lifespan

app = st.App(main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan)
