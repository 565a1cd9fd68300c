"""Results as Plotly figures and HTML fragments, for pages and reports alike.

A figure is a plain dict in Plotly's format, which is far quicker to build than `plotly.graph_objects`.
Text and background colours are left out: web/plot.js takes them from the page's theme.
"""
