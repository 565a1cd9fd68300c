"""The first screen: new data, a person's projects, and the examples."""

import streamlit as st

from pages.parts.inputs.opening import examples, invitation
from pages.parts.projects import project_list
from pages.parts.state.session import current


def page() -> None:
    member = current().visitor.member
    with st.columns([1, 6, 1])[1]:
        st.space("small")
        st.title("See the hidden structure in your data")
        st.markdown(
            "Drop in a file and get PCA, NMF and t-SNE side by side, "
            "with a measure of how far to trust each picture."
        )
        if member:
            invitation()
        else:
            st.info(
                "This server needs its access key. "
                "Open the address that it printed when it started, or a shared link."
            )
        with st.container():
            project_list()
        if member:
            examples()
