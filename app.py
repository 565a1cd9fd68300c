"""The Eigenlens server. Start it with `streamlit run app.py` or `eigenlens serve`."""

import streamlit as st

from pages.parts.server import MIDDLEWARE, ROUTES, lifespan
from pages.parts.shell import main

app = st.App(main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan)
