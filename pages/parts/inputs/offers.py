"""The strip of offers above the first pictures. Only a project's owner sees it: it is no part of a view."""

from html import escape

import streamlit as st

from eigenlens.analysis.offers import Offer
from eigenlens.data.dataset import Dataset
from eigenlens.data.tables.table import counted
from eigenlens.workspace.projects import changes
from eigenlens.workspace.tasks.preparing import FindOffers
from pages.parts.inputs.trials import reread
from pages.parts.state.session import current

MOST_OFFERS = 3


def current_offers() -> list[Offer]:
    """Those that are ready. Call it once a first picture is there, so that the search delays none."""
    session = current()
    tab, requests = session.tab, session.requests
    if tab.link or session.view.step or session.data.model:
        return []
    dismissed = tab.project.dismissed_offers
    task = FindOffers(session.data.prepare, dismissed)
    found = requests.fetch(task)
    # After one is dismissed, the others stay in place while the search is repeated.
    earlier = requests.latest(f"offers {session.data.prepare.key}", task, found is not None)
    if found is None and earlier:
        found = requests.fetch(earlier)
    offers = found.offers if found else ()
    return [offer for offer in offers if offer.kind not in dismissed][:MOST_OFFERS]


def offer_strip(offers: list[Offer]) -> None:
    session = current()
    dataset = session.requests.fetch(session.data.source) if offers else None
    if dataset is None:
        return
    with st.container(horizontal=True, key="offers"):
        for number, offer in enumerate(offers):
            with st.container(
                horizontal=True, vertical_alignment="center", wrap=False, key=f"offer-{number}"
            ):
                reason = escape(offer.reason)
                st.html(f'<p class="el-offer" title="{reason}">{reason}</p>', width="stretch")
                st.button(
                    offer.action,
                    key=f"take {offer.kind}",
                    size="small",
                    on_click=_take,
                    args=[offer, dataset],
                )
                st.button(
                    "Skip",
                    help="Dismiss this offer, for this project",
                    key=f"dismiss {offer.kind}",
                    type="tertiary",
                    size="small",
                    on_click=session.change,
                    args=[changes.dismiss_offer(offer)],
                )


def _take(offer: Offer, dataset: Dataset) -> None:
    session = current()
    if offer.kind == "transpose":
        reread("Transpose", **offer.keywords)
    elif offer.kind == "class":
        session.change(changes.take_offer(offer, dataset), colour=offer.subjects[0], by_reliability=False)
    else:
        session.change(changes.take_offer(offer, dataset))


def dismissed_offers() -> None:
    """The way back to them, on the Data page."""
    session = current()
    if dismissed := session.tab.project.dismissed_offers:
        st.button(
            f"Bring back {counted(len(dismissed), 'dismissed offer')}",
            size="small",
            on_click=session.change,
            args=[changes.restore_offers()],
        )
