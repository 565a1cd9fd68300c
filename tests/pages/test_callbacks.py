from streamlit.testing.v1 import AppTest


def _counter():
    import streamlit as st
    from streamlit.runtime.scriptrunner import RerunData, get_script_run_ctx

    from pages.parts.state.callbacks import let_callbacks_finish

    def count():
        get_script_run_ctx().script_requests.request_rerun(RerunData())  # as the next click would
        st.session_state.clicks += 1

    let_callbacks_finish()
    st.session_state.setdefault("clicks", 0)
    st.button("Count", on_click=count)


def test_a_click_takes_effect_though_another_arrives_during_its_callback():
    app = AppTest.from_function(_counter).run()
    app.button[0].click().run()
    assert app.session_state.clicks == 1
